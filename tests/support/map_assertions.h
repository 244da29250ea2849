/* Assertions on what the map readers return. */
#pragma once

#include <string.h>

#include "tests/support/map_samples.h"
#include "tests/support/testing.h"

/* Every call in a map test reports here. */
static struct fault why;

static inline struct world *accepted(struct world *world)
{
    if (!world) {
        fail_msg("refused: %s", why.detail);
        abort();
    }
    return world;
}

#define assert_refused(world, expected_code, expected_pointer, words)                                        \
    do {                                                                                                     \
        assert_null(world);                                                                                  \
        if (why.code != (expected_code) || strcmp(why.pointer, expected_pointer) != 0 ||                     \
            !strstr(why.detail, words))                                                                      \
            fail_msg("%s at \"%s\": %s", fault_name(why.code), why.pointer, why.detail);                     \
    } while (0)

/* Frees the second. */
static inline void assert_same_voxels(const struct world *a, struct world *b)
{
    struct cell size = a->voxels->size;
    assert_memory_equal(&size, &accepted(b)->voxels->size, sizeof size);
    assert_near(vec3_distance(a->low, b->low) + vec3_distance(a->high, b->high), 0, 1e-9);
    for (struct cell at = {0}; at.z < size.z; at.z++)
        for (at.y = 0; at.y < size.y; at.y++)
            for (at.x = 0; at.x < size.x; at.x++)
                if (voxel_map_state(a->voxels, at) != voxel_map_state(b->voxels, at))
                    fail_msg("voxel %d, %d, %d differs", at.x, at.y, at.z);
    world_free(b);
}

static inline enum voxel_state state_at(const struct world *world, double x, double y, double z)
{
    return voxel_map_state(world->voxels, voxel_map_cell_at(world->voxels, (struct vec3){x, y, z}));
}

static inline struct vec2 point_at(const struct frame *frame, double lat_deg, double lon_deg)
{
    struct vec2 point;
    frame_from_geodetic(frame, &(struct geodetic){lat_deg, lon_deg}, 1, &point);
    return point;
}

static inline double ground_at(const struct world *world, double lat_deg, double lon_deg)
{
    return terrain_ground(world->terrain, point_at(world->frame, lat_deg, lon_deg));
}
