#include "tests/support/rooms.h"

#include "models/base/rng.h"

enum { BOXES = 20 };

static struct voxel_map *furnished(struct rng *rng)
{
    struct fault fault;
    struct voxel_map *map = voxel_map_new(room_size, (struct vec3){1, 1, 1}, (struct vec3){0, 0, 0}, &fault);
    for (int i = 0; i < BOXES; i++) {
        struct cell low = {rng_between(rng, 0, room_size.x - 4), 0, 0};
        low.y = rng_between(rng, 0, room_size.y - 4);
        low.z = rng_chance(rng, 0.6) ? 0 : rng_between(rng, 5, 40);
        struct cell high = low;
        high.x += rng_between(rng, 3, 13);
        high.y += rng_between(rng, 3, 13);
        high.z += low.z ? rng_between(rng, 3, 13) : rng_between(rng, 10, 49);
        voxel_map_fill(map, low, high, VOXEL_OCCUPIED);
    }
    return map;
}

struct voxel_map *paper_room(uint64_t seed)
{
    for (struct rng rng = rng_seeded(seed, 0);;) {
        struct voxel_map *map = furnished(&rng);
        struct grid *grid = grid_new(map, 0, NULL);
        bool suits =
            !grid_blocked(grid, room_start) && !grid_blocked(grid, room_goal) &&
            grid_connected(grid, room_start, room_goal, NULL) &&
            !voxel_leg_clear(map, voxel_map_centre(map, room_start), voxel_map_centre(map, room_goal), 0);
        grid_free(grid);
        if (suits)
            return map;
        voxel_map_free(map);
    }
}
