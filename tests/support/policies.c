#include "tests/support/policies.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/formats/safetensors.h"
#include "models/base/embedded.h"

static struct policy policy_or_exit(bool has_model, struct model *model, struct fault *fault)
{
    struct policy policy;
    if (!has_model || !policy_from_model(model, &policy, fault)) {
        fprintf(stderr, "%s\n", fault->detail);
        exit(EXIT_FAILURE);
    }
    model_clear(model);
    return policy;
}

struct policy shipped_policy(void)
{
    const struct embedded_file *file = embedded_find(embedded_models, "dqn.safetensors");
    struct model model = {0};
    struct fault fault;
    return policy_or_exit(safetensors_read(file->data, file->size, &model, &fault), &model, &fault);
}

struct policy greedy_policy(void)
{
    return (struct policy){.senses = 1 << SENSE_MEMORY, .truncate = INFINITY, .revisit_penalty = 2};
}

struct policy trained_policy(const struct dqn_recipe *recipe)
{
    struct model model = {0};
    struct figures evaluation = {0};
    struct fault fault;
    bool trained =
        dqn_training.train(&(struct training){1, recipe, &(struct watch){0}}, &model, &evaluation, &fault);
    figures_clear(&evaluation);
    return policy_or_exit(trained, &model, &fault);
}

struct score score_scenery(const struct dqn_settings *settings, enum scenery scenery, int width, int worlds)
{
    struct course_source source = {.sceneries = &scenery, .scenery_count = 1, .size = {width, width, 16}};
    return score_worlds(settings, &source, worlds, &(struct watch){0});
}
