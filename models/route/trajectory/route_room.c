/* The room that a mission leaves: the verifier's rules of place, widened from a leg to a tube. */
#include "models/route/trajectory/trajectory.h"
#include "models/route/verify.h"
#include "models/world/terrain/pyramid.h"

#define STRAIGHT_TURN_DEG 0.01

struct judged_route {
    const struct world *world;
    const struct mission *mission;
    const struct route *route;
};

static bool zones_hold(const struct judged_route *judged, const struct tube *tube, double vertical_m)
{
    struct zone_margin margin = mission_zone_margin(judged->mission, judged->world);
    for (size_t i = 0; i < judged->mission->zone_count; i++)
        if (!zone_leg_clear(&judged->mission->zones[i], judged->world, tube->a, tube->b,
                            margin.sideways_m + tube->sideways_m, margin.vertical_m + vertical_m, NULL))
            return false;
    return true;
}

static bool voxels_hold(const void *context, const struct tube *tube)
{
    const struct judged_route *judged = context;
    double radius_m = judged->mission->vehicle.radius_m, width_m = hypot(tube->sideways_m, tube->vertical_m);
    return voxel_leg_clear(judged->world->voxels, tube->a, tube->b, radius_m + width_m) &&
           zones_hold(judged, tube, tube->vertical_m);
}

static bool is_over_map(const struct terrain *terrain, const struct tube *tube)
{
    double reach_m = tube->sideways_m;
    for (int corner = 0; corner < 8; corner++) {
        struct vec2 aside = {corner & 1 ? reach_m : -reach_m, corner & 2 ? reach_m : -reach_m};
        if (!terrain_contains(terrain, vec2_add(vec3_xy(corner & 4 ? tube->a : tube->b), aside)))
            return false;
    }
    return true;
}

static bool avoids_antennas(const struct mission *mission, const struct tube *tube)
{
    double width_m = hypot(tube->sideways_m, tube->vertical_m);
    for (const struct radar *radar = mission->radars; radar && radar < mission->radars + mission->radar_count;
         radar++)
        if (segment_distance(tube->a, tube->b, radar->antenna) - width_m <
            radar->inner_radius_m - VERIFY_SLACK)
            return false;
    return true;
}

static bool keeps_margin(const struct terrain *terrain, const struct tube *tube, double margin_m,
                         double least_agl_m)
{
    struct vec3 down = {0, 0, tube->vertical_m};
    double reach_m = margin_m + tube->sideways_m;
    return terrain_steepest_near(terrain, vec3_xy(tube->a), vec3_xy(tube->b), reach_m) * reach_m <
               least_agl_m - down.z ||
           !terrain_side_hit(terrain, vec3_sub(tube->a, down), vec3_sub(tube->b, down), reach_m).found;
}

static bool terrain_holds(const void *context, const struct tube *tube)
{
    const struct judged_route *judged = context;
    const struct terrain *terrain = judged->world->terrain;
    const struct limits *limits = &judged->mission->limits;
    struct leg_heights heights;
    if (greater(tube->a.z, tube->b.z) + tube->vertical_m > limits->max_amsl_m + VERIFY_SLACK ||
        !terrain_leg_heights(terrain, tube->a, tube->b, &heights))
        return false;
    /* How much the height above ground may differ between the leg and the rest of the tube. */
    double doubt_m = tube->vertical_m;
    if (tube->sideways_m > 0)
        doubt_m += tube->sideways_m *
                   terrain_steepest_near(terrain, vec3_xy(tube->a), vec3_xy(tube->b), tube->sideways_m);
    return heights.least_m - doubt_m >= limits->min_agl_m - VERIFY_SLACK &&
           heights.most_m + doubt_m <= limits->max_agl_m + VERIFY_SLACK && is_over_map(terrain, tube) &&
           avoids_antennas(judged->mission, tube) && zones_hold(judged, tube, doubt_m) &&
           keeps_margin(terrain, tube, limits->margin_m, heights.least_m);
}

/* Only the vertical leg itself is exempt at take-off and landing, and a straight mission keeps its track. */
static bool must_stop(const void *context, size_t waypoint)
{
    const struct judged_route *judged = context;
    const struct route *route = judged->route;
    const struct vec3 *at = &route->waypoints.items[waypoint];
    size_t last = route->waypoints.count - 1;
    if (waypoint == last || (waypoint == 1 && route->takes_off) || (waypoint + 1 == last && route->lands))
        return true;
    return judged->mission->straight &&
           turn_deg(vec3_xy(vec3_sub(at[0], at[-1])), vec3_xy(vec3_sub(at[1], at[0]))) > STRAIGHT_TURN_DEG;
}

bool trajectory_of_route(const struct world *world, const struct mission *mission, const struct route *route,
                         struct rates limits, const struct watch *watch, struct trajectory *trajectory,
                         struct fault *fault)
{
    struct judged_route judged = {world, mission, route};
    struct trajectory_plan plan = {.waypoints = &route->waypoints,
                                   .limits = limits,
                                   .room = {world->terrain ? terrain_holds : voxels_hold, &judged},
                                   .must_stop = must_stop};
    return trajectory_through(&plan, watch, trajectory, fault);
}
