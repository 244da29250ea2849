/* Double DQN (van Hasselt et al., 2016) with a value and an advantage head, and an optional teacher.
 *
 * Q(s, a) = known(s, a) + V(s) + A(s, a) - mean A(s). The task supplies known, the part of the reward that it
 * can tell beforehand, and -INFINITY there masks an action. The network's outputs are A, then V. */
#pragma once

#include "models/base/watch.h"
#include "models/learning/adam.h"

struct double_dqn_settings {
    int batch;
    int value_rows;    /* so many of a batch's first rows get the temporal-difference loss; at least 1 */
    int target_period; /* in updates */
    /* Weight and temperature t of the loss -t log sum(softmax(Q / t) exp(-regret / t)). 0 for no teacher. */
    float teacher_weight, teacher_temperature;
    const struct watch
        *watch; /* optional; once it stops, an update ends between passes and changes nothing */
};

/* For the task to fill. Every state has an action that is not masked. */
struct double_dqn_batch {
    float *inputs, *known, *regrets; /* regrets: what each action loses against the teacher's best */
    /* The rest is read for the value rows alone. */
    float *next_inputs, *next_known, *rewards, *discounts;
    int *actions;
};

struct double_dqn {
    struct double_dqn_settings settings;
    int action_count;
    struct network online, target;
    struct adam adam;
    struct double_dqn_batch batch;
    struct network_pass pass;
    float *values, *targets, *output_gradient;
    int *next_actions;
};

/* Starts from a copy of the network. */
void double_dqn_init(struct double_dqn *learner, const struct network *network,
                     const struct double_dqn_settings *settings);
void double_dqn_close(struct double_dqn *learner);

/* One gradient step on learner->batch. Returns the loss before it, and leaves its gradient in learner->adam.
 */
double double_dqn_update(struct double_dqn *learner, float rate);

/* Q from one row of a network's outputs. */
void action_values(const float *outputs, const float *known, int count, float *values);
int best_action(const float *values, int count); /* the first of equals */
