/* Fronts and times of the terrain planner on one core. Each run has its map to itself, so viewsheds are in
 * its time. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/bench.h"
#include "tests/support/terrain_cases.h"

enum { SEEDS = 3 };

struct outcome {
    double hypervolume, seconds, length_m, waypoints;
};

/* Medians over the seeds. A run without a route has a hypervolume of 0. */
static struct outcome measure(const struct terrain_case *which, struct rnsga2_settings settings,
                              double limit_s, size_t seeds)
{
    double volumes[SEEDS] = {0}, seconds[SEEDS], lengths[SEEDS] = {0}, waypoints[SEEDS] = {0};
    for (size_t i = 0; i < seeds; i++) {
        struct mission mission;
        struct world *world = terrain_case_open(which, &mission);
        struct plan_result result;
        struct fault fault;
        double began_s = clock_seconds();
        bool planned = plan_on_terrain(world, &mission, &settings, i + 1,
                                       &(struct watch){.deadline_s = began_s + limit_s}, &result, &fault);
        seconds[i] = clock_seconds() - began_s;
        if (planned) {
            volumes[i] = mission.radar_count ? terrain_case_hypervolume(which, &result.routes) : 0;
            lengths[i] = result.routes.items[result.recommended].length_m;
            waypoints[i] = (double)route_waypoint_count(&result.routes.items[result.recommended]);
        }
        plan_result_clear(&result);
        mission_clear(&mission);
        world_free(world);
    }
    return (struct outcome){quantile(volumes, seeds, 0.5), quantile(seconds, seeds, 0.5),
                            quantile(lengths, seeds, 0.5), quantile(waypoints, seeds, 0.5)};
}

static void measure_front(const struct terrain_case *which, struct outcome usual)
{
    struct rnsga2_settings settings = rnsga2_defaults(RNSGA2_TUNED);
    bench_row("hypervolume, default options", usual.hypervolume, "");
    bench_row("hypervolume, the paper's recipe",
              measure(which, rnsga2_defaults(RNSGA2_PAPER), 10, SEEDS).hypervolume, "");
    bench_row("hypervolume, time_limit 0.1", measure(which, settings, 0.1, SEEDS).hypervolume, "");
    if (which->file) {
        settings.evolution.generations = 1000;
        struct outcome patient = measure(which, settings, 10, 1);
        bench_row("hypervolume, 1,000 generations, time_limit 10", patient.hypervolume, "");
        bench_row("time, 1,000 generations", patient.seconds, "s");
    }
}

int main(void)
{
    for (const struct terrain_case *which = terrain_cases; which->name; which++) {
        if (which->file && !real_data_path(which->file))
            continue;
        char title[80];
        snprintf(title, sizeof title, "Terrain planning: %s", which->name);
        bench_section(title);
        struct outcome usual = measure(which, rnsga2_defaults(RNSGA2_TUNED), 10, SEEDS);
        bench_row("time, default options", usual.seconds, "s");
        bench_row("recommended route: length", usual.length_m / 1000, "km");
        bench_row("recommended route: waypoints", usual.waypoints, "");
        if (which->reference.x > 0)
            measure_front(which, usual);
    }
    return 0;
}
