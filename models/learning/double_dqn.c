#include "models/learning/double_dqn.h"

#include <string.h>

#include "models/base/memory.h"
#include "models/base/vec.h"

void double_dqn_init(struct double_dqn *learner, const struct network *network,
                     const struct double_dqn_settings *settings)
{
    size_t rows = settings->batch, inputs = network->widths[0], actions = network_outputs(network) - 1;
    *learner = (struct double_dqn){
        .settings = *settings,
        .action_count = (int)actions,
        .batch = {.inputs = NEW(float, rows *inputs),
                  .known = NEW(float, rows *actions),
                  .regrets = NEW(float, rows *actions),
                  .next_inputs = NEW(float, rows *inputs),
                  .next_known = NEW(float, rows *actions),
                  .rewards = NEW(float, rows),
                  .discounts = NEW(float, rows),
                  .actions = NEW(int, rows)},
        .values = NEW(float, 2 * actions),
        .targets = NEW(float, rows),
        .output_gradient = NEW(float, rows *(actions + 1)),
        .next_actions = NEW(int, rows),
    };
    network_init_copy(&learner->online, network);
    network_init_copy(&learner->target, network);
    adam_init(&learner->adam, network);
    network_pass_init(&learner->pass, network, settings->batch);
}

void double_dqn_close(struct double_dqn *learner)
{
    struct double_dqn_batch *batch = &learner->batch;
    void *blocks[] = {batch->inputs,     batch->known,     batch->regrets,           batch->next_inputs,
                      batch->next_known, batch->rewards,   batch->discounts,         batch->actions,
                      learner->values,   learner->targets, learner->output_gradient, learner->next_actions};
    for (size_t i = 0; i < COUNT(blocks); i++)
        free(blocks[i]);
    network_close(&learner->online);
    network_close(&learner->target);
    adam_close(&learner->adam);
    network_pass_close(&learner->pass);
    *learner = (struct double_dqn){0};
}

void action_values(const float *outputs, const float *known, int count, float *values)
{
    float sum = 0;
    for (int action = 0; action < count; action++)
        sum += outputs[action];
    float shared = outputs[count] - sum / (float)count;
    for (int action = 0; action < count; action++)
        values[action] = known[action] + outputs[action] + shared;
}

int best_action(const float *values, int count)
{
    int best = 0;
    float highest = -INFINITY;
    for (int action = 0; action < count; action++) {
        best = values[action] > highest ? action : best;
        highest = values[action] > highest ? values[action] : highest;
    }
    return best;
}

static const float *values_of_row(struct double_dqn *learner, const float *outputs, const float *known,
                                  int row)
{
    int count = learner->action_count;
    action_values(outputs + row * (count + 1), known + row * count, count, learner->values);
    return learner->values;
}

static bool is_stopped(const struct double_dqn *learner)
{
    return learner->settings.watch && watch_stopped(learner->settings.watch);
}

/* The online network chooses the next action, and the target network values it. */
static void find_targets(struct double_dqn *learner)
{
    const struct double_dqn_batch *batch = &learner->batch;
    int rows = learner->settings.value_rows;
    const float *outputs = network_forward(&learner->online, &learner->pass, batch->next_inputs, rows);
    for (int row = 0; row < rows; row++)
        learner->next_actions[row] =
            best_action(values_of_row(learner, outputs, batch->next_known, row), learner->action_count);
    if (is_stopped(learner))
        return;
    outputs = network_forward(&learner->target, &learner->pass, batch->next_inputs, rows);
    for (int row = 0; row < rows; row++)
        learner->targets[row] =
            batch->rewards[row] + batch->discounts[row] * values_of_row(learner, outputs, batch->next_known,
                                                                        row)[learner->next_actions[row]];
}

/* Huber's loss. */
static double add_value_loss(const struct double_dqn *learner, int row, float *gradient)
{
    int count = learner->action_count, action = learner->batch.actions[row];
    double error = learner->values[action] - learner->targets[row], slope = clamp(error, -1, 1);
    float share = (float)(slope / learner->settings.value_rows), spread = share / (float)count;
    for (int other = 0; other < count; other++)
        gradient[other] -= spread;
    gradient[action] += share;
    gradient[count] += share;
    return slope * (error - slope / 2) / learner->settings.value_rows;
}

/* Turns values into softmax(values / t), and returns t log sum exp(values / t). */
static double soften(float *values, int count, float temperature)
{
    float highest = values[best_action(values, count)], sum = 0;
    for (int action = 0; action < count; action++) {
        float exponent = (values[action] - highest) / temperature;
        values[action] =
            exponent > -16 ? expf(exponent) : 0; /* smaller shares would end as slow subnormals */
        sum += values[action];
    }
    for (int action = 0; action < count; action++)
        values[action] /= sum;
    return highest + temperature * logf(sum);
}

static double add_teacher_loss(const struct double_dqn *learner, int row, float *gradient)
{
    int count = learner->action_count;
    float *own = learner->values, *taught = own + count;
    float temperature = learner->settings.teacher_temperature,
          weight = learner->settings.teacher_weight / (float)learner->settings.batch;
    for (int action = 0; action < count; action++)
        taught[action] = own[action] - learner->batch.regrets[row * count + action];
    double loss = soften(own, count, temperature) - soften(taught, count, temperature);
    for (int action = 0; action < count; action++)
        gradient[action] += weight * (own[action] - taught[action]);
    return weight * loss;
}

double double_dqn_update(struct double_dqn *learner, float rate)
{
    const struct double_dqn_settings *settings = &learner->settings;
    int width = learner->action_count + 1;
    find_targets(learner);
    if (is_stopped(learner))
        return 0;
    const float *outputs =
        network_forward(&learner->online, &learner->pass, learner->batch.inputs, settings->batch);
    if (is_stopped(learner))
        return 0;
    memset(learner->output_gradient, 0, (size_t)settings->batch * width * sizeof(float));
    double loss = 0;
    for (int row = 0; row < settings->batch; row++) {
        values_of_row(learner, outputs, learner->batch.known, row);
        if (row < settings->value_rows)
            loss += add_value_loss(learner, row, learner->output_gradient + row * width);
        if (settings->teacher_weight > 0)
            loss += add_teacher_loss(learner, row, learner->output_gradient + row * width);
    }
    network_backward(&learner->online, &learner->pass, learner->output_gradient, learner->adam.gradient,
                     NULL);
    adam_step(&learner->adam, &learner->online, rate);
    if (learner->adam.steps % settings->target_period == 0)
        network_blend(&learner->target, &learner->online, 1);
    return loss;
}
