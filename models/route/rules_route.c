/* The rules that need no map: on the shape of legs, on a route's totals, and on its stops. */
#include "models/route/rule_check.h"

#define STOP_SLACK_M 1e-4
#define TRACK_SLACK_M 0.05
#define ROUNDING_M 0.016 /* of one end of a leg against the other, at 1e-7 degrees */

static const struct leg *last_leg(const struct leg_check *check)
{
    return &check->legs->items[check->legs->count - 1];
}

/* A route that stays where it is has no shape. */
static bool goes_nowhere(const struct leg_check *check)
{
    return check->legs->count == 1 && leg_length_m(check->leg) == 0;
}

void check_max_turn(struct leg_check *check)
{
    const struct leg *leg = check->leg;
    double most_deg = check->mission->vehicle.max_turn_deg;
    if (most_deg >= 180 || leg_is_vertical(leg->from, leg->to))
        return;
    struct vec2 chord = vec3_xy(vec3_sub(leg->to, leg->from));
    double half_rad = radians(leg->turn_deg) / 2;
    if (check->heading.x != 0 || check->heading.y != 0) {
        if (leg->is_rounded) /* No file can hold a straighter line than its rounding allows. */
            most_deg = greater(most_deg, degrees(ROUNDING_M / vec2_length(chord) +
                                                 ROUNDING_M / vec2_length(check->heading)));
        check_excess(check, 0, turn_deg(check->heading, vec2_rotate(chord, -half_rad)) - most_deg);
    }
    check->heading = vec2_rotate(chord, half_rad);
}

void check_max_climb(struct leg_check *check)
{
    double most_deg = check->mission->vehicle.max_climb_deg;
    if (most_deg < 90)
        check_excess(check, 0, leg_slope_deg(check->leg->from, check->leg->to) - most_deg);
}

void check_max_descent(struct leg_check *check)
{
    double most_deg = check->mission->vehicle.max_descent_deg;
    if (most_deg < 90)
        check_excess(check, 0, -leg_slope_deg(check->leg->from, check->leg->to) - most_deg);
}

void check_min_leg(struct leg_check *check)
{
    const struct leg *leg = check->leg;
    bool is_piece =
        leg->kind == LEG_FOLLOW_GROUND &&
        (leg->is_implied || (leg > check->legs->items && leg[-1].kind == leg->kind && leg[-1].is_implied));
    if (check->mission->vehicle.min_leg_m > 0 && !is_piece && !goes_nowhere(check))
        check_excess(check, 0, check->mission->vehicle.min_leg_m - leg_length_m(leg));
}

/* A limit on the whole route is reported where it runs out. */
static void check_total(struct leg_check *check, double spent, double cost, double total, double most)
{
    if (spent + cost > most && (spent <= most || check->leg == check->legs->items))
        check_excess(check, spent < most ? (most - spent) / cost : 0, total - most);
}

void check_max_length(struct leg_check *check)
{
    const struct leg *leg = check->leg, *last = last_leg(check);
    double most_m = check->mission->limits.max_length_m;
    if (isfinite(most_m))
        check_total(check, leg->start_m, leg_length_m(leg), last->start_m + leg_length_m(last), most_m);
}

void check_max_duration(struct leg_check *check)
{
    const struct leg *leg = check->leg, *last = last_leg(check);
    check_total(check, leg->start_s, leg->duration_s, last->start_s + last->duration_s,
                check->mission->limits.max_duration_s);
}

void check_max_waypoints(struct leg_check *check)
{
    if (check->leg->is_implied || ++check->waypoints != check->mission->limits.max_waypoints)
        return;
    size_t too_many = 0;
    for (const struct leg *leg = check->leg; leg <= last_leg(check); leg++)
        too_many += leg->kind != LEG_HOLD && !leg->is_implied;
    check_report(check, 1, (double)too_many);
}

static bool ends_route(const struct leg_check *check)
{
    return !moving_leg(check->legs, check->leg - check->legs->items + 1, 1);
}

/* The last stop is passed only by the end of the route. */
static void pass_stops(struct leg_check *check, struct vec3 point, size_t before)
{
    while (check->next_stop < before &&
           vec3_distance(point, check->mission->stops[check->next_stop]) <= STOP_SLACK_M)
        check->next_stop++;
}

void check_straight(struct leg_check *check)
{
    const struct mission *mission = check->mission;
    if (!mission->straight)
        return;
    pass_stops(check, check->leg->from, mission->stop_count - 1);
    if (check->next_stop == 0 || check->next_stop >= mission->stop_count)
        return;
    struct vec3 from = mission->stops[check->next_stop - 1], to = mission->stops[check->next_stop],
                end = check->leg->to;
    from.z = to.z = end.z = 0;
    double aside_m = segment_distance(from, to, end);
    if (aside_m > TRACK_SLACK_M)
        check_report(check, 1, aside_m);
}

void check_stop(struct leg_check *check)
{
    size_t count = check->mission->stop_count;
    if (check->next_stop >= count)
        return;
    pass_stops(check, check->leg->from, count - 1);
    bool misses_start = check->next_stop == 0;
    if (!misses_start)
        pass_stops(check, check->leg->to, ends_route(check) ? count : count - 1);
    if (!misses_start && (!ends_route(check) || check->next_stop == count))
        return;
    struct vec3 stop = check->mission->stops[check->next_stop];
    struct violation *violation =
        check_report(check, 0, vec3_distance(misses_start ? check->leg->from : check->leg->to, stop));
    violation->position = stop;
    violation->index = (int)check->next_stop;
    check->next_stop = count;
}
