/* The options of the dqn planner. */
#include "api/formats/fields.h"
#include "api/formats/json.h"
#include "api/jobs/model_store.h"
#include "api/jobs/planner_options.h"
#include "models/base/memory.h"
#include "planners/voxel/dqn/dqn.h"

struct policy_source {
    const struct job_context *context;
    json_t *options;
};

static void *build_policy(const void *argument, size_t *bytes, struct fault *fault)
{
    const struct policy_source *source = argument;
    const struct model *model = model_open_option(source->context, source->options, &dqn_training, fault);
    struct policy policy;
    bool is_built = model && policy_from_model(model, &policy, fault);
    model_close(source->context, model);
    if (!is_built)
        return NULL;
    *bytes = policy.network.parameter_count * sizeof(float);
    return memory_copy(&policy, 1, sizeof policy);
}

static void destroy_policy(void *policy)
{
    network_close(&((struct policy *)policy)->network);
    free(policy);
}

static void *read_options(const struct job_context *context, json_t *options, struct fault *fault)
{
    static const struct cache_recipe recipe = {build_policy, destroy_policy};
    static const struct field fields[] = {
        {"truncate", FIELD_DOUBLE, offsetof(struct dqn_settings, truncate)},
        {"revisit_penalty", FIELD_DOUBLE, offsetof(struct dqn_settings, revisit_penalty)},
        {"patience", FIELD_INT, offsetof(struct dqn_settings, patience)},
        {NULL},
    };
    struct bytes key = {0};
    bytes_printf(&key, "model/%s/policy", json_get_text(options, "model"));
    const struct policy *policy =
        cache_hold(context->cache, key.data, &recipe, &(struct policy_source){context, options}, fault);
    bytes_clear(&key);
    if (!policy)
        return NULL;
    struct dqn_settings settings = dqn_defaults(policy);
    if (json_text_is(options, "recipe", "paper"))
        settings.revisit_penalty = 0;
    fields_bind(options, fields, &settings);
    if (revisit_penalty_applies(settings.revisit_penalty, policy->senses, fault))
        return memory_copy(&settings, 1, sizeof settings);
    cache_release(context->cache, policy);
    return NULL;
}

static void release_options(const struct job_context *context, void *settings)
{
    cache_release(context->cache, ((struct dqn_settings *)settings)->policy);
    free(settings);
}

const struct planner_options dqn_options = {&dqn_planner, "DqnOptions", read_options, release_options};
