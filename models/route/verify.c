/* The rules that hold on both kinds of map. */
#include "models/route/verify.h"

#include "models/base/memory.h"

#define STOP_SLACK_M 1e-4
#define TRACK_SLACK_M 0.05

void violation_add(struct violations *found, const char *rule, size_t leg, struct vec3 position,
                   double amount)
{
    PUSH(found,
         (struct violation){.rule = rule, .leg = leg, .position = position, .amount = amount, .index = -1});
}

static void add_excess(struct violations *found, const char *rule, size_t leg, struct vec3 position,
                       double excess)
{
    if (excess > VERIFY_SLACK)
        violation_add(found, rule, leg, position, excess);
}

static bool is_exempt(const struct route *route, size_t leg)
{
    return (leg == 0 && route->takes_off) || (leg + 2 == route->waypoints.count && route->lands);
}

static void verify_shape(const struct vehicle *vehicle, const struct route *route, struct violations *found)
{
    const struct vec3 *points = route->waypoints.items;
    struct vec2 heading = {0, 0};
    for (size_t leg = 0; leg + 1 < route->waypoints.count; leg++) {
        struct vec3 a = points[leg], b = points[leg + 1];
        if (is_exempt(route, leg) || route->length_m == 0)
            continue;
        add_excess(found, "min_leg", leg, a, vehicle->min_leg_m - vec3_distance(a, b));
        if (vehicle->max_climb_deg < 90 || vehicle->max_descent_deg < 90) {
            double slope_deg = leg_slope_deg(a, b);
            add_excess(found, "max_climb", leg, a, slope_deg - vehicle->max_climb_deg);
            add_excess(found, "max_descent", leg, a, -slope_deg - vehicle->max_descent_deg);
        }
        if (vehicle->max_turn_deg >= 180 || leg_is_vertical(a, b))
            continue;
        struct vec2 next = vec3_xy(vec3_sub(b, a));
        if (heading.x != 0 || heading.y != 0)
            add_excess(found, "max_turn", leg, a, turn_deg(heading, next) - vehicle->max_turn_deg);
        heading = next;
    }
}

/* A limit on the whole route is reported where it runs out. */
static void verify_budget(const char *rule, double spent, double cost, double most, double total,
                          const struct vec3 *ends, size_t leg, struct violations *found)
{
    if (spent <= most && spent + cost > most)
        add_excess(found, rule, leg, vec3_lerp(ends[0], ends[1], (most - spent) / cost), total - most);
}

static void verify_totals(const struct mission *mission, const struct route *route, struct violations *found)
{
    const struct limits *limits = &mission->limits;
    const struct vec3 *points = route->waypoints.items;
    size_t count = route->waypoints.count;
    double flown_m = 0, flown_s = 0;
    for (size_t leg = 0; leg + 1 < count; leg++) {
        double leg_m = vec3_distance(points[leg], points[leg + 1]);
        double leg_s = leg_duration_s(&mission->vehicle, points[leg], points[leg + 1]);
        verify_budget("max_length", flown_m, leg_m, limits->max_length_m, route->length_m, points + leg, leg,
                      found);
        verify_budget("max_duration", flown_s, leg_s, limits->max_duration_s, route->duration_s, points + leg,
                      leg, found);
        flown_m += leg_m;
        flown_s += leg_s;
    }
    if (count > limits->max_waypoints)
        violation_add(found, "max_waypoints", limits->max_waypoints - 1, points[limits->max_waypoints],
                      (double)(count - limits->max_waypoints));
}

/* Entering a zone is reported as that; only passing too near it is reported as the margin or the radius. */
static void verify_zone(const struct world *world, const struct mission *mission, const struct route *route,
                        size_t zone, size_t leg, struct violations *found)
{
    struct vec3 a = route->waypoints.items[leg], b = route->waypoints.items[leg + 1];
    struct zone_margin margin = mission_zone_margin(mission, world);
    if (world->terrain && is_exempt(route, leg))
        margin.sideways_m = 0;
    struct zone_breach breach, entry;
    if (zone_leg_clear(&mission->zones[zone], world, a, b, margin.sideways_m, margin.vertical_m, &breach))
        return;
    const char *rule = world->terrain ? "margin" : "radius";
    if (!zone_leg_clear(&mission->zones[zone], world, a, b, 0, 0, &entry)) {
        rule = "zone";
        breach = entry;
    }
    double leg_m = vec3_distance(a, b);
    PUSH(found, (struct violation){.rule = rule,
                                   .leg = leg,
                                   .position = vec3_lerp(a, b, breach.from),
                                   .amount = (breach.to - breach.from) * leg_m,
                                   .index = (int)zone,
                                   .from_m = breach.from * leg_m,
                                   .to_m = breach.to * leg_m,
                                   .is_at_zone = true});
}

static void verify_track(const struct path *path, size_t first, size_t last, struct violations *found)
{
    struct vec3 from = path->items[first], to = path->items[last];
    from.z = to.z = 0;
    for (size_t i = first + 1; i < last; i++) {
        double aside_m = segment_distance(from, to, (struct vec3){path->items[i].x, path->items[i].y, 0});
        if (aside_m > TRACK_SLACK_M)
            violation_add(found, "straight", i - 1, path->items[i], aside_m);
    }
}

static void verify_stops(const struct mission *mission, const struct path *path, struct violations *found)
{
    size_t at = 0, last = path->count - 1;
    for (size_t stop = 0; stop < mission->stop_count; stop++) {
        size_t previous = at;
        if (stop + 1 == mission->stop_count)
            at = last;
        while (stop > 0 && at < last && vec3_distance(path->items[at], mission->stops[stop]) > STOP_SLACK_M)
            at++;
        double missed_m = vec3_distance(path->items[at], mission->stops[stop]);
        if (missed_m > STOP_SLACK_M) {
            violation_add(found, "stop", at ? at - 1 : 0, mission->stops[stop], missed_m);
            found->items[found->count - 1].index = (int)stop;
            return;
        }
        if (mission->straight)
            verify_track(path, previous, at, found);
    }
}

bool route_verify(const struct world *world, const struct mission *mission, struct route *route,
                  const struct watch *watch, struct violations *found, struct fault *fault)
{
    const struct path *path = &route->waypoints;
    size_t found_before = found->count;
    route->valid = route->takes_off = route->lands = false;
    route->length_m = path_length_m(path);
    if (path->count < 2 || !isfinite(route->length_m))
        return fault_set(fault, FAULT_INVALID_REQUEST,
                         "A route needs at least two waypoints, all of them finite.");
    route->duration_s = 0;
    for (size_t i = 1; i < path->count; i++)
        route->duration_s += leg_duration_s(&mission->vehicle, path->items[i - 1], path->items[i]);

    if (!(world->terrain ? verify_on_terrain : verify_on_voxels)(world, mission, route, watch, found, fault))
        return false;
    for (size_t zone = 0; zone < mission->zone_count; zone++) {
        if (watch_cancelled(watch))
            return watch_check(watch, fault);
        for (size_t leg = 0; leg + 1 < path->count; leg++)
            verify_zone(world, mission, route, zone, leg, found);
    }
    verify_shape(&mission->vehicle, route, found);
    verify_totals(mission, route, found);
    verify_stops(mission, path, found);
    route->valid = found->count == found_before;
    return true;
}
