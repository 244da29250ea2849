/* Searches for the best fixed PID gains by the cross-entropy method, and compares them, on other trials, with
 * those that the `fixed` controller uses. */
#include <stdio.h>
#include <stdlib.h>

#include "models/base/rng.h"
#include "planners/simulation/lander.h"
#include "tests/support/bench.h"

enum { GENERATIONS = 14, CANDIDATES = 32, ELITE = 8, SEARCH_TRIALS = 500, TEST_TRIALS = 10000 };
enum { FIRST_SEARCH_SEED = 5000, TEST_SEED = 101 };

struct candidate {
    double logs[GAIN_COUNT], merit;
};

static struct landing_score score_of(enum landing_preset preset, const double *gains, int count,
                                     uint64_t seed)
{
    struct landing_trials trials = {landing_conditions_of(preset), LANDER_FIXED, gains, NULL, count, seed};
    struct landing_score score;
    struct fault fault;
    landing_evaluate(&trials, &(struct watch){0}, &score, NULL, &fault);
    return score;
}

static void gains_of(const double logs[GAIN_COUNT], double gains[GAIN_COUNT])
{
    for (int i = 0; i < GAIN_COUNT; i++)
        gains[i] = exp(logs[i]);
}

static int best_first(const void *left, const void *right)
{
    double a = ((const struct candidate *)left)->merit, b = ((const struct candidate *)right)->merit;
    return (a < b) - (a > b);
}

static void search(enum landing_preset preset, double gains[GAIN_COUNT])
{
    double mean[GAIN_COUNT] = {log(4), log(0.5), log(3), log(0.6), log(0.3)};
    double spread[GAIN_COUNT] = {0.5, 1, 0.4, 0.3, 0.4};
    struct rng rng = rng_seeded(FIRST_SEARCH_SEED, preset);
    for (int generation = 0; generation < GENERATIONS; generation++) {
        struct candidate candidates[CANDIDATES];
        for (struct candidate *candidate = candidates; candidate < candidates + CANDIDATES; candidate++) {
            for (int i = 0; i < GAIN_COUNT; i++)
                candidate->logs[i] = mean[i] + spread[i] * rng_normal(&rng);
            gains_of(candidate->logs, gains);
            candidate->merit =
                score_of(preset, gains, SEARCH_TRIALS, FIRST_SEARCH_SEED + generation).success_rate;
        }
        qsort(candidates, CANDIDATES, sizeof *candidates, best_first);
        for (int i = 0; i < GAIN_COUNT; i++) {
            /* Measured from the old mean, the spread stays wide while the mean is still moving. */
            double shift = 0, squares = 0;
            for (int k = 0; k < ELITE; k++) {
                shift += (candidates[k].logs[i] - mean[i]) / ELITE;
                squares += pow(candidates[k].logs[i] - mean[i], 2) / ELITE;
            }
            mean[i] += shift;
            spread[i] = sqrt(squares);
        }
    }
    gains_of(mean, gains);
}

int main(void)
{
    for (enum landing_preset preset = LANDING_MEDIUM; preset <= LANDING_HARD; preset++) {
        bench_section(preset == LANDING_HARD ? "The best fixed landing gains: hard"
                                             : "The best fixed landing gains: medium");
        double gains[GAIN_COUNT];
        search(preset, gains);
        for (int i = 0; i < GAIN_COUNT; i++)
            bench_row(landing_gain_names[i], gains[i], "");
        bench_row_beside("landed with the built-in gains, 10,000 other trials",
                         100 * score_of(preset, NULL, TEST_TRIALS, TEST_SEED).success_rate, "%",
                         "those found", 100 * score_of(preset, gains, TEST_TRIALS, TEST_SEED).success_rate,
                         true);
    }
    return 0;
}
