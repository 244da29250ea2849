#include "planners/nsga2/migration.h"

#define LEARNING_RATE 0.5
#define DISCOUNT 0.9
#define EXPLORATION 0.2
#define SAME_DIVERSITY 0.02 /* a change smaller than this counts as none */

struct migration_agent migration_agent_new(int migrants, int population, const double diversity[2])
{
    return (struct migration_agent){.migrants = migrants < population / 2 ? migrants : population / 2,
                                    .step = 1 + population / 40,
                                    .most = population / 2,
                                    .first_diversity = {diversity[0], diversity[1]},
                                    .action = -1};
}

static int trend(double now, double first)
{
    return 1 + (now > first + SAME_DIVERSITY) - (now < first - SAME_DIVERSITY);
}

static int best_action(const double *values, struct rng *rng)
{
    int first = (int)rng_below(rng, MIGRATION_ACTIONS), best = first;
    for (int i = 1; i < MIGRATION_ACTIONS; i++)
        if (values[(first + i) % MIGRATION_ACTIONS] > values[best])
            best = (first + i) % MIGRATION_ACTIONS;
    return best;
}

void migration_decide(struct migration_agent *agent, const double diversity[2], struct rng *rng)
{
    int state =
        3 * trend(diversity[0], agent->first_diversity[0]) + trend(diversity[1], agent->first_diversity[1]);
    if (agent->action >= 0) {
        double reward = diversity[0] - agent->last_diversity[0] + diversity[1] - agent->last_diversity[1];
        double ahead = agent->values[state][best_action(agent->values[state], rng)];
        double *value = &agent->values[agent->state][agent->action];
        *value += LEARNING_RATE * (reward + DISCOUNT * ahead - *value);
    }
    agent->state = state;
    agent->action = rng_chance(rng, EXPLORATION) ? (int)rng_below(rng, MIGRATION_ACTIONS)
                                                 : best_action(agent->values[state], rng);
    agent->migrants = (int)clamp(agent->migrants + (agent->action - 1) * agent->step, 1, agent->most);
    agent->last_diversity[0] = diversity[0];
    agent->last_diversity[1] = diversity[1];
}

static void swap(struct member *a, struct member *b)
{
    struct member held = *a;
    *a = *b;
    *b = held;
}

void migrate(struct population *best_of, struct population *random_of, size_t migrants, struct rng *rng)
{
    for (size_t i = 0; i < migrants && i < best_of->count && i < random_of->count; i++) {
        swap(&random_of->items[i], &random_of->items[i + rng_below(rng, (uint32_t)(random_of->count - i))]);
        swap(&best_of->items[i], &random_of->items[i]);
    }
}
