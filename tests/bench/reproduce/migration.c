/* Does learned migration help? Every variant makes 100 children in each of 100 generations, from the same
 * seeds. */
#include <stdio.h>

#include "models/base/memory.h"
#include "tests/support/bench.h"
#include "tests/support/terrain_cases.h"

enum { SEEDS = 20 };

static const struct variant {
    const char *name;
    enum migration migration;
    int interval, populations;
} variants[] = {
    {"learned, every 5 generations", MIGRATION_LEARNED, 5, 2},
    {"fixed, every 5", MIGRATION_FIXED, 5, 2},
    {"none", MIGRATION_NONE, 5, 2},
    {"learned, every 2", MIGRATION_LEARNED, 2, 2},
    {"learned, every 10", MIGRATION_LEARNED, 10, 2},
    {"one population of 100", MIGRATION_NONE, 5, 1},
};

static double deviation_of(const double *values)
{
    double mean = mean_of(values, SEEDS), sum = 0;
    for (int i = 0; i < SEEDS; i++)
        sum += (values[i] - mean) * (values[i] - mean);
    return sqrt(sum / (SEEDS - 1));
}

static void compare(const struct terrain_case *which, const struct world *world,
                    const struct mission *mission, enum rnsga2_recipe recipe)
{
    printf("\nMigration: %s, %s recipe. Mean and standard deviation of %d seeds\n", which->name,
           recipe == RNSGA2_PAPER ? "paper's" : "tuned", SEEDS);
    for (const struct variant *variant = variants; variant < variants + COUNT(variants); variant++) {
        struct rnsga2_settings settings = rnsga2_defaults(recipe);
        settings.evolution.migration = variant->migration;
        settings.evolution.migration_interval = variant->interval;
        settings.evolution.populations = variant->populations;
        settings.evolution.population = 100 / variant->populations;
        double volumes[SEEDS] = {0}, diversities[SEEDS] = {0};
        int solved = 0;
        for (int i = 0; i < SEEDS; i++) {
            struct plan_result result;
            struct fault fault;
            if (plan_on_terrain(world, mission, &settings, (uint64_t)i + 1, NULL, &result, &fault)) {
                volumes[i] = terrain_case_hypervolume(which, &result.routes);
                diversities[i] = figures_number(&result.stats, "diversity");
                solved++;
            }
            plan_result_clear(&result);
        }
        printf("  %-30s hypervolume %.4f +- %.4f   diversity %.3f +- %.3f   solved %d\n", variant->name,
               mean_of(volumes, SEEDS), deviation_of(volumes), mean_of(diversities, SEEDS),
               deviation_of(diversities), solved);
        fflush(stdout);
    }
}

/* On the real maps with radars, or without them on the generated one. */
int main(void)
{
    bool has_real_maps = real_data_path("terrain/bigtujunga.tif");
    for (const struct terrain_case *which = terrain_cases; which->name; which++) {
        struct mission mission;
        struct world *world = which->reference.x > 0 && (which->file || !has_real_maps)
                                  ? terrain_case_open(which, &mission)
                                  : NULL;
        if (!world)
            continue;
        compare(which, world, &mission, RNSGA2_TUNED);
        compare(which, world, &mission, RNSGA2_PAPER);
        mission_clear(&mission);
        world_free(world);
    }
    return 0;
}
