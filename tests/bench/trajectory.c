/* The time to make and verify a trajectory, as its legs grow in number. */
#include <stdio.h>

#include "models/base/memory.h"
#include "models/base/rng.h"
#include "models/route/trajectory/trajectory.h"
#include "tests/support/bench.h"

/* A random walk through a lattice of pillars, by the lanes between them. */
static struct route wander(size_t legs)
{
    struct rng rng = rng_seeded(1, 0);
    struct vec3 at = {1, 1, 4};
    struct route route = {at};
    for (size_t i = 0; i < legs; i++) {
        double *changed = i % 2 ? &at.x : &at.y;
        *changed = fmod(*changed + 4 * rng_between(&rng, 1, 15), 64);
        route_add(&route, (struct leg){LEG_LINE, .to = at});
    }
    return route;
}

int main(void)
{
    struct fault fault;
    struct voxel_map *map =
        voxel_map_new((struct cell){64, 64, 8}, (struct vec3){1, 1, 1}, (struct vec3){0}, &fault);
    for (int x = 2; x < 64; x += 4)
        for (int y = 2; y < 64; y += 4)
            voxel_map_fill(map, (struct cell){x, y, 0}, (struct cell){x + 1, y + 1, 7}, VOXEL_OCCUPIED);
    struct world *world = world_of_voxels(map, NULL);
    struct mission mission = mission_defaults(WORLD_VOXELS);
    mission.vehicle.speed_mps = 5;
    bench_section("Trajectories");
    for (size_t legs = 100; legs <= 100000; legs *= 10) {
        struct route route = wander(legs);
        struct trajectory trajectory = {0};
        double began_s = clock_seconds();
        trajectory_of_route(world, &mission, &route, vehicle_rates(&mission.vehicle, 2, 8),
                            &(struct watch){0}, &trajectory, &fault);
        char what[64];
        snprintf(what, sizeof what, "%zu legs between pillars, made and verified", legs);
        bench_row(what, 1e6 * (clock_seconds() - began_s) / (double)legs, "us a leg");
        trajectory_clear(&trajectory);
        route_clear(&route);
    }
    world_free(world);
    return 0;
}
