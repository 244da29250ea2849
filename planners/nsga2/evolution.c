#include "planners/nsga2/evolution.h"

#include "models/base/memory.h"

struct run {
    const struct problem *problem;
    const struct evolution_settings *settings;
    uint64_t seed;
    struct evolution *state;
    int generation;
    struct population offspring;
    struct migration_agent agent;
    struct rng rng;
};

static void make_member(void *context, size_t number, int thread_index)
{
    struct run *run = context;
    const struct problem *problem = run->problem;
    struct rng rng = rng_seeded(run->seed, 1 + (uint64_t)run->generation * run->offspring.count + number);
    const struct population *parents = &run->state->populations[number % (size_t)run->settings->populations];
    struct member child = {0};
    if (run->generation == 0) {
        child = problem->create(problem->context, number, &rng, thread_index);
    } else if (parents->count) {
        const struct member *mother = nsga2_tournament(parents, &rng);
        const struct member *father =
            rng_chance(&rng, run->settings->crossover) ? nsga2_tournament(parents, &rng) : NULL;
        child = problem->breed(problem->context, mother, father, &rng, thread_index);
    }
    run->offspring.items[number] = child;
}

static void select_survivors(const struct run *run, struct population *population)
{
    size_t size = (size_t)run->settings->population;
    nsga2_sort(population, size, run->problem->worth);
    while (population->count > size)
        run->problem->release(population->items[--population->count].genes);
}

static void admit_offspring(const struct run *run, size_t number)
{
    struct population *population = &run->state->populations[number];
    for (size_t i = number; i < run->offspring.count; i += (size_t)run->settings->populations)
        if (run->offspring.items[i].genes)
            PUSH(population, run->offspring.items[i]);
    select_survivors(run, population);
}

static void exchange(struct run *run)
{
    const struct evolution_settings *settings = run->settings;
    struct evolution *state = run->state;
    if (settings->populations < 2 || settings->migration == MIGRATION_NONE ||
        run->generation % settings->migration_interval || 2 * run->generation > settings->generations)
        return;
    double diversity[2] = {nsga2_diversity(&state->populations[0]), nsga2_diversity(&state->populations[1])};
    if (run->generation == 0) {
        run->agent = migration_agent_new(settings->migrants, settings->population, diversity);
        return;
    }
    if (settings->migration == MIGRATION_LEARNED)
        migration_decide(&run->agent, diversity, &run->rng);
    int sender = state->migrations++ % 2;
    migrate(&state->populations[sender], &state->populations[!sender], (size_t)run->agent.migrants,
            &run->rng);
    PUSH(&state->migrants, run->agent.migrants);
    for (int i = 0; i < 2; i++)
        select_survivors(run, &state->populations[i]);
}

void evolve(const struct problem *problem, const struct evolution_settings *settings, uint64_t seed,
            const struct watch *watch, struct evolution *out)
{
    size_t offspring_count = (size_t)settings->population * (size_t)settings->populations;
    struct run run = {problem,
                      settings,
                      seed,
                      out,
                      .offspring = {NEW(struct member, offspring_count), offspring_count},
                      .rng = rng_seeded(seed, 0)};
    *out = (struct evolution){0};
    for (bool goes_on = true; goes_on && run.generation <= settings->generations; run.generation++) {
        int threads = parallel_for(watch, offspring_count, make_member, &run);
        out->most_threads = threads > out->most_threads ? threads : out->most_threads;
        out->generations = run.generation;
        for (size_t i = 0; i < offspring_count; i++)
            out->evaluations += run.offspring.items[i].genes != NULL;
        goes_on = !problem->review || problem->review(problem->context, run.generation, &run.offspring);
        for (int i = 0; i < settings->populations; i++)
            admit_offspring(&run, (size_t)i);
        exchange(&run);
    }
    free(run.offspring.items);
}

void evolution_clear(const struct problem *problem, struct evolution *evolution)
{
    for (struct population *population = evolution->populations; population < evolution->populations + 2;
         population++) {
        for (size_t i = 0; i < population->count; i++)
            problem->release(population->items[i].genes);
        free(population->items);
    }
    free(evolution->migrants.items);
    *evolution = (struct evolution){0};
}
