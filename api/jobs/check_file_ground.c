/* Between the Earth and the map: the ground, the geoid and fences. */
#include <string.h>

#include "api/jobs/check_file_flown.h"
#include "models/base/memory.h"

/* With no radius, a vehicle that rested on the floor itself would count as touching it. */
#define FLOOR_GAP_M 1e-4

double ground_below(const struct world *world, struct vec3 point)
{
    if (!isfinite(point.x + point.y))
        return NAN;
    if (world->terrain)
        return terrain_ground(world->terrain, vec3_xy(point));
    const struct voxel_map *map = world->voxels;
    if (!isfinite(point.z))
        return NAN;
    point.z = lesser(point.z, world->high.z - map->resolution.z / 2);
    struct cell cell = voxel_map_cell_at(map, point);
    if (voxel_map_blocked(map, cell))
        return NAN;
    while (!voxel_map_blocked(map, cell_add(cell, (struct cell){0, 0, -1})))
        cell.z--;
    /* The real floor may lie anywhere below space that was not seen. */
    if (voxel_map_state(map, cell_add(cell, (struct cell){0, 0, -1})) == VOXEL_UNKNOWN)
        return NAN;
    return map->origin.z + cell.z * map->resolution.z + FLOOR_GAP_M;
}

bool geoid_at(const struct world *world, struct geodetic place, double *geoid_m, struct fault *fault)
{
    if (!frame_geoid_m(world->frame, &place, 1, geoid_m, fault))
        return false;
    *geoid_m = round(*geoid_m * 100) / 100;
    return true;
}

bool mission_add_fence(const struct world *world, const struct items *fence, struct mission *mission,
                       struct fault *fault)
{
    json_t *zones = json_array(), *request = json_pack("{so}", "zones", zones);
    struct mission shapes = {0};
    bool ok = fence_to_zones(fence, zones, fault) && zones_from_json(world, request, &shapes, fault);
    if (ok && shapes.zone_count) {
        mission->zones =
            memory_resize(mission->zones, mission->zone_count + shapes.zone_count, sizeof(struct zone));
        memcpy(mission->zones + mission->zone_count, shapes.zones, shapes.zone_count * sizeof(struct zone));
        mission->zone_count += shapes.zone_count;
        shapes.zone_count = 0;
    }
    if (!ok)
        fault_fill(fault, fault->code, "", "In the fence: %s", fault->detail);
    mission_clear(&shapes);
    json_decref(request);
    return ok;
}
