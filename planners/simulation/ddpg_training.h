/* The training loop that following and landing share. Several episodes advance together, one in each lane. */
#pragma once

#include "models/learning/ddpg.h"
#include "planners/training.h"

enum { DDPG_LANES = 16, DDPG_MAX_INPUTS = 32, DDPG_MAX_ACTIONS = 8 };

enum ddpg_schedule { DDPG_LINEAR, DDPG_EXPONENTIAL };

struct ddpg_recipe {
    struct ddpg_settings learner;
    int steps;        /* decisions, over all lanes */
    int warmup_steps; /* before the first update */
    int steps_per_update, replay, return_steps;
    float discount;
    /* The noise and the learning rates move from their first to their last values on this schedule. */
    enum ddpg_schedule schedule;
    float first_noise, last_noise, last_rate_share;
    float noise_correlation;          /* between one step's noise and the next's */
    float advice_shift, advice_nudge; /* of the action taken, and of the actor */
    int evaluation_cases;
};

struct step_result {
    float reward;
    bool ended, succeeded;
    bool is_terminal; /* nothing more could have been earned, as opposed to being cut short */
};

struct ddpg_environment {
    int inputs, actions;
    void *lanes; /* the task's own state, passed to each call */
    /* progress is the share of training that is done. */
    void (*begin)(void *lanes, int lane, struct rng *rng, double progress);
    void (*observe)(void *lanes, int lane, float *observation);
    struct step_result (*step)(void *lanes, int lane, const float *action);
    /* Optional. True if it set signs, which start as 0, to -1 or 1 for the actions that should change. */
    bool (*advise)(void *lanes, int lane, const float *action, struct rng *rng, float *signs);
};

size_t ddpg_training_bytes(const struct ddpg_recipe *recipe);

/* Fills the model, and adds steps, episodes and updates to the figures. */
bool ddpg_train(const struct training *training, const struct ddpg_recipe *recipe,
                const struct ddpg_environment *environment, struct model *model, struct figures *evaluation,
                struct fault *fault);

/* Whether the model holds an actor of this shape. */
bool ddpg_check(const struct model *model, int inputs, int actions, struct fault *fault);
