/* Flights on unknown maps: exact search beside the shipped policy with no fallback, on the same worlds. */
#include <stdio.h>

#include "tests/support/bench.h"
#include "tests/support/exploring.h"
#include "tests/support/policies.h"

enum { FIRST_SEED = 1000000 }; /* no flight was tuned on these */

static void compare(const char *what, struct explore_plan plan, const struct dqn_settings *policy,
                    enum scenery scenery, int worlds)
{
    for (int learned = 0; learned < 2; learned++) {
        plan.planner = learned ? &dqn_planner : &search_planner;
        plan.options = learned ? policy : NULL;
        struct explorations sum = explore_scenery(plan, scenery, FIRST_SEED, worlds);
        printf("  %-24s %-6s %3d of %3d arrive, %d collide; length %.3f; %4.1f replans, %5.1f%% moving; %.2f "
               "m/s; "
               "error to %.3f m; %.0f ms\n",
               what, plan.planner->name, sum.arrived, sum.flown, sum.collided, sum.length_ratio,
               (double)sum.replans / sum.flown, 100.0 * sum.moving_replans / sum.replans, sum.speed_mps,
               sum.max_error_m, sum.cpu_ms);
        fflush(stdout);
    }
}

int main(void)
{
    struct policy policy = shipped_policy();
    struct dqn_settings settings = dqn_defaults(&policy);
    bench_section("Unknown maps: length is over the optimum on the known map, and times are CPU per flight");
    struct explore_plan plan = explore_defaults();
    compare("clutter, defaults", plan, &settings, SCENERY_CLUTTER, 500);

    plan.vehicle.speed_mps = 5;
    compare("clutter, 5 m/s", plan, &settings, SCENERY_CLUTTER, 100);
    compare("offices, 5 m/s", plan, &settings, SCENERY_OFFICES, 100);

    struct explore_plan varied = plan;
    varied.sensor = (struct sensor_settings){5, 20, 10};
    compare("clutter, 5 m and 20 deg", varied, &settings, SCENERY_CLUTTER, 100);

    varied = plan;
    varied.conditions.wind = wind_from(1, 5, 1.5);
    varied.conditions.navigation = navigation_noisy();
    compare("clutter, wind and noise", varied, &settings, SCENERY_CLUTTER, 100);
    network_close(&policy.network);
    return 0;
}
