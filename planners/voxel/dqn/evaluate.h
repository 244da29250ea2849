/* Measures a policy alone. A query is solved if the goal is reached within 3 times the optimal length plus 20
 * moves. */
#pragma once

#include "models/base/figures.h"
#include "planners/voxel/dqn/course.h"
#include "planners/voxel/dqn/dqn.h"

struct score { /* start from {0} */
    int queries, solved;
    double length_ratios; /* the sum, over solved queries, of the grid path's length over the optimum */
};

int allowed_moves(double optimum);

/* optimum is in cells. */
void score_query(struct score *score, const struct dqn_settings *settings, const struct grid *grid,
                 struct cell start, struct cell goal, double optimum, const struct watch *watch);

/* On queries between random cells of so many worlds, 10 in each. They are the same for every policy, and are
 * drawn from a stream of random numbers that training never uses. Ends early if the watch stops it. */
struct score score_worlds(const struct dqn_settings *settings, const struct course_source *source, int worlds,
                          const struct watch *watch);

/* Sets the figures of a model's evaluation, from so many generated worlds of each kind. */
void evaluate_on_sceneries(const struct dqn_settings *settings, int worlds, const struct watch *watch,
                           struct figures *evaluation);

static inline double score_success_rate(struct score score)
{
    return score.queries ? (double)score.solved / score.queries : NAN;
}

static inline double score_length_ratio(struct score score)
{
    return score.solved ? score.length_ratios / score.solved : NAN;
}
