/* Experience replay with n-step returns. Observations and actions are bytes of the task's own making, and
 * each observation is stored once. A lane holds the episodes of one environment, one after another. */
#pragma once

#include <stddef.h>

#include "models/base/rng.h"

struct replay_shape {
    size_t capacity; /* steps, over all lanes */
    int lanes;
    size_t observation_bytes, action_bytes; /* each is stored aligned for floats */
    int return_steps;
    float discount;
};

/* The pointers hold until the next step is added. */
struct transition {
    const void *observation, *action;
    const void *next; /* up to return_steps later; after a terminal step, only a placeholder */
    float reward;     /* discounted, over those steps */
    float discount;   /* of the value of next; 0 after a terminal step */
};

struct replay;

size_t replay_bytes(const struct replay_shape *shape);
struct replay *replay_new(const struct replay_shape *shape);
void replay_free(struct replay *replay);

/* What was seen, what was done then, and what that earned. */
void replay_add(struct replay *replay, int lane_index, const void *observation, const void *action,
                float reward);
/* Ends the lane's episode. last is NULL after a terminal step, or what was seen when it was cut short. */
void replay_end(struct replay *replay, int lane_index, const void *last);

size_t replay_count(const struct replay *replay); /* of transitions that can be drawn */
/* Uniformly, with replacement. There must be at least one. */
void replay_draw(const struct replay *replay, struct rng *rng, struct transition *batch, int count);
