#include "tests/support/flying.h"

#include <stdio.h>

#include "api/jobs/model_store.h"
#include "models/base/embedded.h"
#include "models/base/memory.h"
#include "planners/planner.h"

static void insist(bool succeeded, const struct fault *fault)
{
    if (!succeeded) {
        fprintf(stderr, "%s\n", fault->detail);
        abort();
    }
}

struct model shipped_model(const char *task)
{
    char name[64];
    snprintf(name, sizeof name, "%s.safetensors", task);
    const struct embedded_file *file = embedded_find(embedded_models, name);
    struct model model = {0};
    struct fault fault = {.detail = "The model is not in the binary."};
    insist(file && model_decode(file->data, file->size, &model, &fault), &fault);
    return model;
}

struct flight_log fly_plan(const struct flight_plan *plan, const struct model *model)
{
    struct pilot pilot;
    struct flight_log log = {0};
    struct fault fault;
    size_t passed;
    insist(pilot_init(&pilot, &plan->conditions.quadrotor, model, &fault) &&
               flight_follow(plan, &pilot, &(struct watch){0}, &log, &passed, &fault),
           &fault);
    pilot_close(&pilot);
    return log;
}

static struct vec3 anywhere(const struct voxel_map *map, struct rng *rng)
{
    struct cell cell = {.x = (int)rng_below(rng, map->size.x)};
    cell.y = (int)rng_below(rng, map->size.y);
    cell.z = (int)rng_below(rng, map->size.z);
    return voxel_map_centre(map, cell);
}

struct planned_flights fly_planned_routes(const struct model *model,
                                          const struct flight_conditions *conditions, double speed_mps,
                                          int count, uint64_t seed)
{
    struct planned_flights tally = {0};
    double flown_s = 0, planned_s = 0;
    for (int number = 0; tally.flown < count; number++) {
        struct rng rng = rng_seeded(seed, number);
        struct world *world =
            world_of_voxels(generate_voxels(number % SCENERY_COUNT, (struct cell){32, 32, 12}, &rng), NULL);
        struct vec3 stops[2];
        stops[0] = anywhere(world->voxels, &rng);
        stops[1] = anywhere(world->voxels, &rng);
        struct mission mission = mission_defaults(WORLD_VOXELS);
        mission.stops = stops;
        mission.stop_count = 2;
        mission.vehicle.speed_mps = speed_mps;
        struct plan_request request = {world, &mission, &search_planner, .watch = &(struct watch){0}};
        struct plan_result result = {0};
        struct fault fault;
        if (plan_mission(&request, &result, &fault)) {
            const struct route *route = &result.routes.items[0];
            struct path path = route_path(route);
            struct flight_plan plan = {world, &path, mission.vehicle, *conditions, number};
            struct flight_log log = fly_plan(&plan, model);
            tally.flown++;
            tally.arrived += log.outcome == FLIGHT_ARRIVED;
            tally.max_error_m = greater(tally.max_error_m, log.max_error_m);
            flown_s += log.duration_s;
            planned_s += route->duration_s;
            free(path.items);
            flight_log_clear(&log);
        }
        plan_result_clear(&result);
        world_free(world);
    }
    tally.duration_ratio = flown_s / planned_s;
    return tally;
}
