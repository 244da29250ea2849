/* Training a model. No JSON, HTTP or SQL: the job gives a task its settings and keeps what it reports. */
#pragma once

#include "models/base/figures.h"
#include "models/base/watch.h"
#include "models/learning/model.h"

struct training {
    uint64_t seed;
    const void *options;            /* the task's own struct */
    const struct watch *watch;      /* also takes the progress */
    const struct model *initial;    /* to start from, already checked; or NULL */
    const struct model *checkpoint; /* the last one saved before a restart, to go on from; or NULL */

    /* The rest is optional, and is called through the functions below. */
    void *listener;
    void (*on_point)(void *listener, const struct figures *point);
    void (*on_event)(void *listener, const char *name, const struct figures *data);
    bool (*wants_checkpoint)(void *listener);
    bool (*on_checkpoint)(void *listener, struct model *state, struct fault *fault);
    bool (*next_advice)(void *listener, void *advice);
};

struct training_task {
    const char *name; /* as spelled in the API; also the id of its shipped model */
    /* Fills the model, and its evaluation on cases that it did not train on. The caller clears both. */
    bool (*train)(const struct training *training, struct model *model, struct figures *evaluation,
                  struct fault *fault);
    /* FAULT_UNSUPPORTED_MODEL unless the model has the task's shape. Its values are known to be finite. */
    bool (*check)(const struct model *model, struct fault *fault);
    size_t (*working_bytes)(const void *options);
};

extern const struct training_task dqn_training, follow_training, landing_training;

/* Adds a point to the learning curve, and clears it. It holds numbers: step (moves or control steps so far),
 * episodes, success_rate (0 to 1) and mean_reward over the episodes since the last point, and any of the
 * task's own. About 100 points make a curve. */
void training_add_point(const struct training *training, struct figures *point);
/* Shows something else to whoever is watching, and clears it. */
void training_show(const struct training *training, const char *event, struct figures *data);

/* Cheap, and true every few seconds. Then put into a model what it takes to go on (networks, optimisers and
 * counters; the replay is filled afresh) and save it, which clears it. The job keeps the curve. */
bool training_checkpoint_due(const struct training *training);
bool training_save_checkpoint(const struct training *training, struct model *state, struct fault *fault);

/* Cheap. Fills the task's own struct with the oldest advice that was posted and not yet taken, if any. */
bool training_take_advice(const struct training *training, void *advice);
