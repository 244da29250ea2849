/* The rule that needs a voxel map's contents: every leg keeps the vehicle's radius. */
#include "models/route/verify.h"

/* A leg that goes straight up from just above a floor may come closer to the floor, and to nothing else. */
static bool rises_from_floor(const struct voxel_map *map, struct vec3 low, struct vec3 high, double radius_m)
{
    return leg_is_vertical(low, high) && high.z >= low.z && voxel_near_floor(map, low, radius_m);
}

bool verify_on_voxels(const struct world *world, const struct mission *mission, struct route *route,
                      const struct watch *watch, struct violations *found, struct fault *fault)
{
    const struct voxel_map *map = world->voxels;
    const struct vec3 *points = route->waypoints.items;
    size_t last = route->waypoints.count - 1;
    double radius_m = mission->vehicle.radius_m;
    route->takes_off = rises_from_floor(map, points[0], points[1], radius_m);
    route->lands = rises_from_floor(map, points[last], points[last - 1], radius_m);
    for (size_t leg = 0; leg < last; leg++) {
        if (watch_cancelled(watch))
            return watch_check(watch, fault);
        struct vec3 a = points[leg], b = points[leg + 1];
        bool exempt = (leg == 0 && route->takes_off) || (leg + 1 == last && route->lands);
        struct voxel_contact contact;
        if (voxel_leg_contact(map, a, b, radius_m, exempt ? lesser(a.z, b.z) : -INFINITY, &contact))
            violation_add(found, cell_inside(contact.voxel, map->size) ? "obstacle" : "outside_map", leg,
                          vec3_lerp(a, b, contact.fraction), greater(radius_m - contact.distance_m, 0));
    }
    return true;
}
