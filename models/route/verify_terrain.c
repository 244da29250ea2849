/* The rules of terrain: heights, the sideways margin and radars. */
#include "models/route/verify.h"

#include "models/base/memory.h"
#include "models/world/airspace/radar.h"
#include "models/world/terrain/pyramid.h"
#include "models/world/terrain/walk.h"

enum { MARGIN_BISECTIONS = 12 };
/* A point on the ground may come back from a mission file, rounded, this far under it. */
#define TOUCHDOWN_SLACK_M 0.1

struct judged_leg {
    const struct terrain *terrain;
    const struct mission *mission;
    struct violations *found;
    size_t number;
    struct vec3 a, b;
};

static void add_excess(const struct judged_leg *leg, const char *rule, double at, double excess)
{
    if (excess > VERIFY_SLACK)
        violation_add(leg->found, rule, leg->number, vec3_lerp(leg->a, leg->b, at), excess);
}

static bool rises_from_low(const struct terrain *terrain, const struct limits *limits, struct vec3 low,
                           struct vec3 high)
{
    return leg_is_vertical(low, high) && high.z >= low.z &&
           low.z - terrain_ground(terrain, vec3_xy(low)) <= limits->min_agl_m + VERIFY_SLACK;
}

/* Each is reported where it begins, with the metres of the leg that it takes. */
static void report_unknown_ground(const struct judged_leg *leg)
{
    static const char *const rules[] = {"outside_map", "no_terrain_data"};
    double begins[2] = {-1, -1}, shares[2] = {0, 0};
    struct vec2 a = vec3_xy(leg->a), b = vec3_xy(leg->b);
    struct ground_walk walk;
    ground_walk_start(&walk, leg->terrain, a, b, 0, 1);
    for (struct ground_span span; ground_walk_next(&walk, &span);) {
        if (!isnan(span.first_m))
            continue;
        bool is_void = terrain_contains(leg->terrain, vec2_lerp(a, b, (span.from + span.to) / 2));
        if (begins[is_void] < 0)
            begins[is_void] = span.from;
        shares[is_void] += span.to - span.from;
    }
    for (int i = 0; i < 2; i++)
        if (begins[i] >= 0)
            violation_add(leg->found, rules[i], leg->number, vec3_lerp(leg->a, leg->b, begins[i]),
                          shares[i] * vec3_distance(leg->a, leg->b));
}

/* The amount is how much of the margin is missing. */
static void verify_sides(const struct judged_leg *leg, double least_agl_m)
{
    double margin_m = leg->mission->limits.margin_m;
    if (terrain_steepest_near(leg->terrain, vec3_xy(leg->a), vec3_xy(leg->b), margin_m) * margin_m <
        least_agl_m)
        return;
    struct side_hit hit = terrain_side_hit(leg->terrain, leg->a, leg->b, margin_m);
    if (!hit.found)
        return;
    double clear_m = 0, hit_m = margin_m;
    for (int i = 0; i < MARGIN_BISECTIONS; i++) {
        double between_m = (clear_m + hit_m) / 2;
        struct side_hit nearer = terrain_side_hit(leg->terrain, leg->a, leg->b, between_m);
        *(nearer.found ? &hit_m : &clear_m) = between_m;
        if (nearer.found)
            hit = nearer;
    }
    violation_add(leg->found, hit.is_void && clear_m == 0 ? "no_terrain_data" : "margin", leg->number,
                  vec3_lerp(leg->a, leg->b, hit.at), margin_m - clear_m);
}

static void verify_heights(const struct judged_leg *leg, const struct leg_heights *heights, bool is_exempt)
{
    const struct limits *limits = &leg->mission->limits;
    if (!is_exempt)
        add_excess(leg, "min_agl", heights->least_at, limits->min_agl_m - heights->least_m);
    else if (heights->least_m < -TOUCHDOWN_SLACK_M)
        add_excess(leg, "obstacle", heights->least_at, -heights->least_m);
    add_excess(leg, "max_agl", heights->most_at, heights->most_m - limits->max_agl_m);
    if (!is_exempt && heights->least_m >= -VERIFY_SLACK)
        verify_sides(leg, heights->least_m);
}

static void verify_antennas(const struct judged_leg *leg)
{
    for (size_t i = 0; i < leg->mission->radar_count; i++) {
        const struct radar *radar = &leg->mission->radars[i];
        size_t found_before = leg->found->count;
        add_excess(leg, "radar", segment_nearest(leg->a, leg->b, radar->antenna),
                   radar->inner_radius_m - segment_distance(leg->a, leg->b, radar->antenna));
        if (leg->found->count > found_before)
            leg->found->items[found_before].index = (int)i;
    }
}

static bool measure_exposure(const struct world *world, const struct mission *mission, struct route *route,
                             const struct watch *watch, struct fault *fault)
{
    const struct path *path = &route->waypoints;
    double *legs = NEW(double, path->count);
    bool measured = true;
    for (size_t i = 0; measured && i < mission->radar_count; i++)
        measured =
            radar_add_exposure(world, &mission->radars[i], path->items, path->count, watch, legs, fault);
    route->exposure = 0;
    for (size_t i = 0; i < path->count; i++)
        route->exposure += legs[i];
    free(legs);
    return measured;
}

bool verify_on_terrain(const struct world *world, const struct mission *mission, struct route *route,
                       const struct watch *watch, struct violations *found, struct fault *fault)
{
    const struct terrain *terrain = world->terrain;
    const struct vec3 *points = route->waypoints.items;
    size_t last = route->waypoints.count - 1;
    route->takes_off = rises_from_low(terrain, &mission->limits, points[0], points[1]);
    route->lands = rises_from_low(terrain, &mission->limits, points[last], points[last - 1]);

    double known_m = 0, area_m2 = 0, least_m = INFINITY, highest_m = NAN;
    for (size_t i = 0; i < last; i++) {
        if (watch_cancelled(watch))
            return watch_check(watch, fault);
        struct judged_leg leg = {terrain, mission, found, i, points[i], points[i + 1]};
        add_excess(&leg, "max_amsl", leg.b.z > leg.a.z,
                   greater(leg.a.z, leg.b.z) - mission->limits.max_amsl_m);
        verify_antennas(&leg);
        struct leg_heights heights;
        if (!terrain_leg_heights(terrain, leg.a, leg.b, &heights)) {
            report_unknown_ground(&leg);
            continue;
        }
        bool is_exempt = (i == 0 && route->takes_off) || (i + 1 == last && route->lands);
        verify_heights(&leg, &heights, is_exempt);
        known_m += vec3_distance(leg.a, leg.b);
        area_m2 += vec3_distance(leg.a, leg.b) * heights.mean_m;
        highest_m = fmax(highest_m, heights.most_m);
        if (!is_exempt)
            least_m = lesser(least_m, heights.least_m);
    }
    route->mean_agl_m = known_m > 0 ? area_m2 / known_m : highest_m;
    route->min_clearance_m = isfinite(least_m) ? least_m : highest_m;
    return measure_exposure(world, mission, route, watch, fault);
}
