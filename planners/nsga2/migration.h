/* The exchange of members between two populations, and the Q-learning that sizes it. */
#pragma once

#include "planners/nsga2/nsga2.h"

enum migration { MIGRATION_LEARNED, MIGRATION_FIXED, MIGRATION_NONE };
enum { MIGRATION_STATES = 9, MIGRATION_ACTIONS = 3 };

struct migration_agent {
    int migrants, step, most;
    double first_diversity[2], last_diversity[2];
    int state, action; /* of the last decision; action is -1 before the first */
    double values[MIGRATION_STATES][MIGRATION_ACTIONS];
};

struct migration_agent migration_agent_new(int migrants, int population, const double diversity[2]);
/* Learns from how the diversity has changed since its last decision, and sets migrants anew. */
void migration_decide(struct migration_agent *agent, const double diversity[2], struct rng *rng);

/* The best of one sorted population change places with random members of the other. */
void migrate(struct population *best_of, struct population *random_of, size_t migrants, struct rng *rng);
