/* A zone or radar that is far away is left alone until the aircraft has flown that far. */
#include "planners/simulation/breach.h"

#include "models/base/memory.h"
#include "models/vehicle/quadrotor.h"

/* Routes lie right on their limits, and a smaller excess is no news. */
static const double least_excess = 0.001;

struct breach_judge breach_judge_for(const struct world *world, const struct mission *mission,
                                     struct breaches *found)
{
    static const char *const names[] = {"min_agl",    "max_agl",      "max_amsl",
                                        "max_length", "max_duration", "no_terrain_data"};
    struct breach_judge judge = {world, mission, found};
    for (int i = 0; i < BREACH_RULE_COUNT; i++)
        judge.rules[i] = (struct watched_rule){names[i], -1};
    if (!mission)
        return judge;
    judge.volumes = NEW(struct watched_rule, mission->zone_count + mission->radar_count + 1);
    for (size_t i = 0; i < mission->zone_count; i++)
        judge.volumes[i] = (struct watched_rule){"zone", (int)i};
    for (size_t i = 0; i < mission->radar_count; i++)
        judge.volumes[mission->zone_count + i] = (struct watched_rule){"radar", (int)i};
    return judge;
}

void breach_judge_close(struct breach_judge *judge)
{
    free(judge->volumes);
}

/* at is the fraction of the step where the amount holds. */
static void note(struct breach_judge *judge, const struct flown_step *step, struct watched_rule *rule,
                 double at, double amount)
{
    if (amount < least_excess)
        return;
    if (!rule->found_after) {
        PUSH(judge->found, (struct breach){rule->name, rule->index});
        rule->found_after = judge->found->count;
    }
    struct breach *breach = &judge->found->items[rule->found_after - 1];
    breach->duration_s += step->time_s > 0 ? CONTROL_STEP_S : 0;
    if (amount <= breach->amount)
        return;
    breach->amount = amount;
    breach->time_s = step->time_s;
    breach->position = vec3_lerp(step->from, step->to, at);
}

/* NAN where there is no such bound, or no ground to measure it from. */
static double height_over(const struct world *world, struct zone_height bound, struct vec3 point)
{
    if (bound.reference == HEIGHT_NONE)
        return NAN;
    return point.z - bound.height_m -
           (bound.reference == HEIGHT_AGL ? terrain_ground(world->terrain, vec3_xy(point)) : 0);
}

/* How far the point is on the wrong side of the zone's nearest face: negative on the right side. */
static double depth_m(const struct world *world, const struct zone *zone, struct vec3 point)
{
    double inside_m =
        fmin(-zone_distance(zone, vec3_xy(point)),
             fmin(height_over(world, zone->floor, point), -height_over(world, zone->ceiling, point)));
    return zone->keep_in ? -inside_m : inside_m;
}

/* This and the next return how far the aircraft must at least fly to break the rule. */
static double judge_zone(struct breach_judge *judge, const struct flown_step *step, struct watched_rule *rule)
{
    const struct zone *zone = &judge->mission->zones[rule->index];
    double end_m = depth_m(judge->world, zone, step->to);
    struct zone_breach stretch;
    if (!zone_leg_clear(zone, judge->world, step->from, step->to, 0, 0, &stretch)) {
        double middle = (stretch.from + stretch.to) / 2;
        double middle_m = depth_m(judge->world, zone, vec3_lerp(step->from, step->to, middle));
        note(judge, step, rule, middle_m > end_m ? middle : 1, greater(middle_m, end_m));
    }
    /* A face that follows the ground may come nearer faster than the aircraft flies. */
    if (zone->floor.reference == HEIGHT_AGL || zone->ceiling.reference == HEIGHT_AGL)
        return zone->keep_in ? 0 : zone_distance(zone, vec3_xy(step->to));
    return -end_m;
}

static double judge_radar(struct breach_judge *judge, const struct flown_step *step,
                          struct watched_rule *rule)
{
    const struct radar *radar = &judge->mission->radars[rule->index];
    double clear_m = segment_distance(step->from, step->to, radar->antenna) - radar->inner_radius_m;
    note(judge, step, rule, segment_nearest(step->from, step->to, radar->antenna), -clear_m);
    return clear_m;
}

static void judge_volumes(struct breach_judge *judge, const struct flown_step *step)
{
    if (step->length_m < judge->first_due_m)
        return;
    size_t zones = judge->mission->zone_count;
    judge->first_due_m = INFINITY;
    for (size_t i = 0; i < zones + judge->mission->radar_count; i++) {
        struct watched_rule *rule = &judge->volumes[i];
        if (step->length_m >= rule->due_m)
            rule->due_m = step->length_m + (i < zones ? judge_zone : judge_radar)(judge, step, rule);
        judge->first_due_m = lesser(judge->first_due_m, rule->due_m);
    }
}

static void judge_ground(struct breach_judge *judge, const struct flown_step *step)
{
    struct leg_heights heights;
    if (!terrain_leg_heights(judge->world->terrain, step->from, step->to, &heights)) {
        judge->unknown_m += vec3_distance(step->from, step->to);
        note(judge, step, &judge->rules[BREACH_NO_TERRAIN_DATA], 1, judge->unknown_m);
    } else if (judge->mission) {
        const struct limits *limits = &judge->mission->limits;
        if (!step->may_be_low)
            note(judge, step, &judge->rules[BREACH_MIN_AGL], heights.least_at,
                 limits->min_agl_m - heights.least_m);
        note(judge, step, &judge->rules[BREACH_MAX_AGL], heights.most_at, heights.most_m - limits->max_agl_m);
    }
}

void breach_judge_step(struct breach_judge *judge, const struct flown_step *step)
{
    if (judge->world && judge->world->terrain)
        judge_ground(judge, step);
    if (!judge->mission)
        return;
    const struct limits *limits = &judge->mission->limits;
    note(judge, step, &judge->rules[BREACH_MAX_AMSL], 1, step->to.z - limits->max_amsl_m);
    note(judge, step, &judge->rules[BREACH_MAX_LENGTH], 1, step->length_m - limits->max_length_m);
    note(judge, step, &judge->rules[BREACH_MAX_DURATION], 1, step->time_s - limits->max_duration_s);
    judge_volumes(judge, step);
}
