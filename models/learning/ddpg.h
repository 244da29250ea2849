/* Deep deterministic policy gradient (Lillicrap et al., 2016). Observations and actions are floats, and each
 * action is the tanh of an actor's output. */
#pragma once

#include "models/learning/model.h"
#include "models/learning/replay.h"

struct ddpg_settings {
    int hidden[NETWORK_MAX_LAYERS - 1], hidden_count; /* of the actor and of the critic */
    int batch;
    float actor_rate, critic_rate;
    float target_rate;    /* the share by which each update moves the target networks */
    float output_penalty; /* on the square of the actor's outputs, against saturation and chatter */
};

struct ddpg_network {
    struct network online, target;
    struct adam adam;
    struct network_pass pass;
};

struct ddpg {
    struct ddpg_settings settings;
    int inputs, actions;
    struct ddpg_network actor, critic;
    float *observations, *pairs, *pair_gradients, *values, *action_gradients; /* for one batch */
};

size_t ddpg_bytes(const struct ddpg_settings *settings, int inputs, int actions);
void ddpg_init(struct ddpg *ddpg, const struct ddpg_settings *settings, int inputs, int actions,
               struct rng *rng);
void ddpg_close(struct ddpg *ddpg);

/* Returns [rows][actions], valid until the pass is used again. */
float *ddpg_act(const struct network *actor, struct network_pass *pass, const float *observations, int rows);

/* One step of the critic, the actor and both targets, on settings.batch transitions, with the learning rates
 * scaled. Returns the critic's mean squared error. */
float ddpg_update(struct ddpg *ddpg, const struct transition *batch, float rate_scale);

/* The learning half of COACH: the smallest change of the actor that moves its outputs at this observation by
 * about this much in the advised directions. Each sign is -1, 0 or 1. */
void ddpg_nudge(struct ddpg *ddpg, const float *observation, const float *signs, float amount);

/* A model holds "actor" and "critic". A checkpoint adds their targets and optimisers. */
void ddpg_put(const struct ddpg *ddpg, bool as_checkpoint, struct model *model);
/* Into an initialised learner, whose hidden layers the model must have. */
bool ddpg_get(struct ddpg *ddpg, bool as_checkpoint, const struct model *model, struct fault *fault);
bool ddpg_get_actor(const struct model *model, int inputs, int actions, struct network *actor,
                    struct fault *fault);
