/* The options of the training tasks `follow` and `landing`, and the advice that `landing` takes. */
#include "api/formats/fields.h"
#include "api/formats/json.h"
#include "api/formats/schema.h"
#include "api/jobs/model_store.h"
#include "api/jobs/training_options.h"
#include "models/base/memory.h"
#include "planners/simulation/follow_task.h"
#include "planners/simulation/landing_task.h"

#define LEARNER_FIELD(member, type)                                                                          \
    {                                                                                                        \
#member, type, offsetof(struct ddpg_recipe, learner.member)                                          \
    }
#define RECIPE_FIELD(member, type)                                                                           \
    {                                                                                                        \
#member, type, offsetof(struct ddpg_recipe, member)                                                  \
    }
#define LANDING_FIELD(member, type)                                                                          \
    {                                                                                                        \
#member, type, offsetof(struct landing_recipe, member)                                               \
    }

static void bind_recipe(json_t *options, struct ddpg_recipe *recipe)
{
    static const char *const schedules[] = {"linear", "exponential", NULL};
    static const struct field fields[] = {
        RECIPE_FIELD(steps, FIELD_INT),
        LEARNER_FIELD(batch, FIELD_INT),
        LEARNER_FIELD(actor_rate, FIELD_FLOAT),
        LEARNER_FIELD(critic_rate, FIELD_FLOAT),
        RECIPE_FIELD(last_rate_share, FIELD_FLOAT),
        {"schedule", FIELD_CHOICE, offsetof(struct ddpg_recipe, schedule), schedules},
        LEARNER_FIELD(target_rate, FIELD_FLOAT),
        LEARNER_FIELD(output_penalty, FIELD_FLOAT),
        RECIPE_FIELD(discount, FIELD_FLOAT),
        RECIPE_FIELD(return_steps, FIELD_INT),
        RECIPE_FIELD(replay, FIELD_INT),
        RECIPE_FIELD(warmup_steps, FIELD_INT),
        RECIPE_FIELD(steps_per_update, FIELD_INT),
        RECIPE_FIELD(first_noise, FIELD_FLOAT),
        RECIPE_FIELD(last_noise, FIELD_FLOAT),
        RECIPE_FIELD(noise_correlation, FIELD_FLOAT),
        RECIPE_FIELD(evaluation_cases, FIELD_INT),
        {0}};
    /* A short training must still get to learn. */
    double steps = json_get_number(options, "steps", recipe->steps);
    recipe->warmup_steps = (int)lesser(recipe->warmup_steps, steps / 10);
    fields_bind(options, fields, recipe);
    training_bind_hidden(options, recipe->learner.hidden, &recipe->learner.hidden_count);
}

/* Going on from a model takes its hidden layers. */
static bool take_layers(const struct job_context *context, json_t *options,
                        const struct training_options *binding, int inputs, int actions, struct fault *fault)
{
    if (!json_get_text(options, "model"))
        return true;
    const struct model *model = model_open_option(context, options, binding->task, fault);
    struct network actor;
    bool opened = model && ddpg_get_actor(model, inputs, actions, &actor, fault);
    model_close(context, model);
    if (!opened)
        return false;
    json_t *own = json_array(), *given = json_object_get(options, "hidden");
    for (int layer = 1; layer < actor.layer_count; layer++)
        json_array_append_new(own, json_integer(actor.widths[layer]));
    network_close(&actor);
    bool agrees = !given || json_equal(given, own);
    json_object_set_new(options, "hidden", own);
    return agrees ? schema_check(binding->schema, options, fault)
                  : fault_at(fault, FAULT_INVALID_REQUEST, "/hidden",
                             "The model has other hidden layers. Leave this option out.");
}

static void *read_follow(const struct job_context *context, json_t *options, struct fault *fault)
{
    if (!take_layers(context, options, &follow_training_options, PILOT_INPUTS, ROTOR_COUNT, fault))
        return NULL;
    struct ddpg_recipe recipe = follow_recipe(json_text_is(options, "recipe", "paper"));
    bind_recipe(options, &recipe);
    return memory_copy(&recipe, 1, sizeof recipe);
}

static void *read_landing(const struct job_context *context, json_t *options, struct fault *fault)
{
    static const char *const advisers[] = {"none", "scripted", "user", NULL};
    static const struct field fields[] = {
        {"advice", FIELD_CHOICE, offsetof(struct landing_recipe, adviser), advisers},
        LANDING_FIELD(advice_rate, FIELD_FLOAT),
        LANDING_FIELD(advice_share, FIELD_FLOAT),
        {"advice_shift", FIELD_FLOAT, offsetof(struct landing_recipe, ddpg.advice_shift)},
        {"advice_nudge", FIELD_FLOAT, offsetof(struct landing_recipe, ddpg.advice_nudge)},
        LANDING_FIELD(paced_episodes, FIELD_INT),
        LANDING_FIELD(pace, FIELD_DOUBLE),
        {0}};
    if (!take_layers(context, options, &landing_training_options, LANDER_INPUTS, GAIN_COUNT, fault))
        return NULL;
    struct landing_recipe recipe = landing_recipe(json_text_is(options, "recipe", "paper"));
    if (json_text_is(options, "advice", "user"))
        recipe.paced_episodes = 10;
    bind_recipe(options, &recipe.ddpg);
    fields_bind(options, fields, &recipe);
    return memory_copy(&recipe, 1, sizeof recipe);
}

static void read_advice(const json_t *body, void *advice)
{
    for (int i = 0; i < GAIN_COUNT; i++)
        ((struct landing_advice *)advice)->signs[i] =
            (float)(json_text_is(body, landing_gain_names[i], "more") -
                    json_text_is(body, landing_gain_names[i], "less"));
}

const struct training_options follow_training_options = {&follow_training, "FollowTrainingOptions",
                                                         read_follow};
const struct training_options landing_training_options = {&landing_training, "LandingTrainingOptions",
                                                          read_landing, NULL, read_advice};
