/* Policies of the dqn planner for tests and studies. Close their networks when done. */
#pragma once

#include "planners/voxel/dqn/train.h"

struct policy shipped_policy(void);
struct policy greedy_policy(void); /* no learning: toward the goal, avoiding visited cells */
struct policy trained_policy(const struct dqn_recipe *recipe);

/* On unseen generated worlds, 16 cells high. */
struct score score_scenery(const struct dqn_settings *settings, enum scenery scenery, int width, int worlds);
