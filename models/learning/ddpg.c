#include "models/learning/ddpg.h"

#include <string.h>

#include "models/base/memory.h"

size_t ddpg_bytes(const struct ddpg_settings *settings, int inputs, int actions)
{
    size_t floats = 0, below = (size_t)inputs + actions;
    for (int layer = 0; layer < settings->hidden_count; layer++) {
        floats += (8 * below + 3 * (size_t)settings->batch) * settings->hidden[layer];
        below = settings->hidden[layer];
    }
    return 2 * floats * sizeof(float);
}

static void part_init(struct ddpg_network *part, const struct ddpg_settings *settings, int inputs,
                      int outputs, struct rng *rng)
{
    int widths[NETWORK_MAX_LAYERS + 1] = {inputs};
    memcpy(widths + 1, settings->hidden, settings->hidden_count * sizeof *widths);
    widths[settings->hidden_count + 1] = outputs;
    network_init(&part->online, widths, settings->hidden_count + 1);
    network_randomize(&part->online, rng, 0.01F);
    network_init_copy(&part->target, &part->online);
    adam_init(&part->adam, &part->online);
    network_pass_init(&part->pass, &part->online, settings->batch);
}

static void part_close(struct ddpg_network *part)
{
    network_close(&part->online);
    network_close(&part->target);
    adam_close(&part->adam);
    network_pass_close(&part->pass);
}

void ddpg_init(struct ddpg *ddpg, const struct ddpg_settings *settings, int inputs, int actions,
               struct rng *rng)
{
    size_t rows = settings->batch;
    *ddpg = (struct ddpg){.settings = *settings,
                          .inputs = inputs,
                          .actions = actions,
                          .observations = NEW(float, rows *inputs),
                          .pairs = NEW(float, rows *(inputs + actions)),
                          .pair_gradients = NEW(float, rows *(inputs + actions)),
                          .values = NEW(float, rows),
                          .action_gradients = NEW(float, rows *actions)};
    part_init(&ddpg->actor, settings, inputs, actions, rng);
    part_init(&ddpg->critic, settings, inputs + actions, 1, rng);
}

void ddpg_close(struct ddpg *ddpg)
{
    part_close(&ddpg->actor);
    part_close(&ddpg->critic);
    free(ddpg->observations);
    free(ddpg->pairs);
    free(ddpg->pair_gradients);
    free(ddpg->values);
    free(ddpg->action_gradients);
}

/* tanh to within 1e-4, from its continued fraction. Unlike tanhf it is quick, and alike on every machine. */
static inline float squash(float output)
{
    float x = output < -4.97F ? -4.97F : output > 4.97F ? 4.97F : output, square = x * x;
    return x * (135135 + square * (17325 + square * (378 + square))) /
           (135135 + square * (62370 + square * (3150 + square * 28)));
}

float *ddpg_act(const struct network *actor, struct network_pass *pass, const float *observations, int rows)
{
    float *actions = network_forward(actor, pass, observations, rows);
    for (int i = 0; i < rows * network_outputs(actor); i++)
        actions[i] = squash(actions[i]);
    return actions;
}

static void load_observation(struct ddpg *ddpg, int row, const void *observation)
{
    size_t bytes = ddpg->inputs * sizeof(float);
    memcpy(ddpg->observations + row * ddpg->inputs, observation, bytes);
    memcpy(ddpg->pairs + row * (ddpg->inputs + ddpg->actions), observation, bytes);
}

/* Puts an actor's choices beside the loaded observations, and returns its outputs before the tanh. */
static const float *pair_with(struct ddpg *ddpg, const struct network *actor)
{
    int rows = ddpg->settings.batch, actions = ddpg->actions, width = ddpg->inputs + actions;
    const float *outputs = network_forward(actor, &ddpg->actor.pass, ddpg->observations, rows);
    for (int row = 0; row < rows; row++) {
        float *action = ddpg->pairs + row * width + ddpg->inputs;
        for (int i = 0; i < actions; i++)
            action[i] = squash(outputs[row * actions + i]);
    }
    return outputs;
}

static float update_critic(struct ddpg *ddpg, const struct transition *batch, float rate)
{
    struct ddpg_network *critic = &ddpg->critic;
    int rows = ddpg->settings.batch, width = ddpg->inputs + ddpg->actions;
    for (int row = 0; row < rows; row++)
        load_observation(ddpg, row, batch[row].next);
    pair_with(ddpg, &ddpg->actor.target);
    const float *later = network_forward(&critic->target, &critic->pass, ddpg->pairs, rows);
    for (int row = 0; row < rows; row++) {
        ddpg->values[row] = batch[row].reward + batch[row].discount * later[row];
        load_observation(ddpg, row, batch[row].observation);
        memcpy(ddpg->pairs + row * width + ddpg->inputs, batch[row].action, ddpg->actions * sizeof(float));
    }

    const float *values = network_forward(&critic->online, &critic->pass, ddpg->pairs, rows);
    float squares = 0, per_row = 1 / (float)rows;
    for (int row = 0; row < rows; row++) {
        float error = values[row] - ddpg->values[row];
        squares += error * error;
        ddpg->values[row] = 2 * error * per_row;
    }
    network_backward(&critic->online, &critic->pass, ddpg->values, critic->adam.gradient, NULL);
    adam_step(&critic->adam, &critic->online, rate);
    return squares * per_row;
}

/* Climbs the critic's value at the observations that are loaded. */
static void update_actor(struct ddpg *ddpg, float rate)
{
    struct ddpg_network *actor = &ddpg->actor, *critic = &ddpg->critic;
    int rows = ddpg->settings.batch, actions = ddpg->actions, width = ddpg->inputs + actions;
    const float *outputs = pair_with(ddpg, &actor->online);
    network_forward(&critic->online, &critic->pass, ddpg->pairs, rows);
    float per_row = 1 / (float)rows, penalty = 2 * ddpg->settings.output_penalty * per_row;
    for (int row = 0; row < rows; row++)
        ddpg->values[row] = -per_row;
    network_backward(&critic->online, &critic->pass, ddpg->values, NULL, ddpg->pair_gradients);
    for (int row = 0; row < rows; row++)
        for (int i = 0; i < actions; i++) {
            int place = row * width + ddpg->inputs + i;
            float slope = 1 - ddpg->pairs[place] * ddpg->pairs[place];
            ddpg->action_gradients[row * actions + i] =
                ddpg->pair_gradients[place] * slope + penalty * outputs[row * actions + i];
        }
    network_backward(&actor->online, &actor->pass, ddpg->action_gradients, actor->adam.gradient, NULL);
    adam_step(&actor->adam, &actor->online, rate);
}

float ddpg_update(struct ddpg *ddpg, const struct transition *batch, float rate_scale)
{
    const struct ddpg_settings *settings = &ddpg->settings;
    float loss = update_critic(ddpg, batch, settings->critic_rate * rate_scale);
    update_actor(ddpg, settings->actor_rate * rate_scale);
    network_blend(&ddpg->critic.target, &ddpg->critic.online, settings->target_rate);
    network_blend(&ddpg->actor.target, &ddpg->actor.online, settings->target_rate);
    return loss;
}

void ddpg_nudge(struct ddpg *ddpg, const float *observation, const float *signs, float amount)
{
    struct ddpg_network *actor = &ddpg->actor;
    float *gradient = actor->adam.gradient, advised = 0, squares = 0;
    for (int i = 0; i < ddpg->actions; i++)
        advised += signs[i] * signs[i];
    if (advised == 0)
        return;
    network_forward(&actor->online, &actor->pass, observation, 1);
    network_backward(&actor->online, &actor->pass, signs, gradient, NULL);
    for (size_t i = 0; i < actor->online.parameter_count; i++)
        squares += gradient[i] * gradient[i];
    float step = amount * advised / squares; /* the output biases alone make squares at least 1 */
    for (size_t i = 0; i < actor->online.parameter_count; i++)
        actor->online.parameters[i] += step * gradient[i];
}

struct part_names {
    const char *online, *target, *adam;
};
static const struct part_names actor_names = {"actor", "target_actor", "actor_adam"},
                               critic_names = {"critic", "target_critic", "critic_adam"};

static void part_put(const struct ddpg_network *part, const struct part_names *names, bool as_checkpoint,
                     struct model *model)
{
    model_put_network(model, names->online, &part->online);
    if (as_checkpoint) {
        model_put_network(model, names->target, &part->target);
        model_put_adam(model, names->adam, &part->adam);
    }
}

void ddpg_put(const struct ddpg *ddpg, bool as_checkpoint, struct model *model)
{
    part_put(&ddpg->actor, &actor_names, as_checkpoint, model);
    part_put(&ddpg->critic, &critic_names, as_checkpoint, model);
}

static bool overwrite(struct network *network, const struct model *model, const char *name,
                      struct fault *fault)
{
    struct network stored;
    if (!model_get_network(model, name, network->widths[0], network_outputs(network), &stored, fault))
        return false;
    bool alike = stored.layer_count == network->layer_count &&
                 !memcmp(stored.widths, network->widths, (stored.layer_count + 1) * sizeof *stored.widths);
    if (alike)
        network_blend(network, &stored, 1);
    network_close(&stored);
    return alike || fault_set(fault, FAULT_UNSUPPORTED_MODEL,
                              "The model's %s has other hidden layers than the option \"hidden\". Give the "
                              "widths that it was trained with.",
                              name);
}

static bool part_get(struct ddpg_network *part, const struct part_names *names, bool as_checkpoint,
                     const struct model *model, struct fault *fault)
{
    return overwrite(&part->online, model, names->online, fault) &&
           overwrite(&part->target, model, as_checkpoint ? names->target : names->online, fault) &&
           (!as_checkpoint || model_get_adam(model, names->adam, &part->adam, fault));
}

bool ddpg_get(struct ddpg *ddpg, bool as_checkpoint, const struct model *model, struct fault *fault)
{
    return part_get(&ddpg->actor, &actor_names, as_checkpoint, model, fault) &&
           part_get(&ddpg->critic, &critic_names, as_checkpoint, model, fault);
}

bool ddpg_get_actor(const struct model *model, int inputs, int actions, struct network *actor,
                    struct fault *fault)
{
    return model_get_network(model, actor_names.online, inputs, actions, actor, fault);
}
