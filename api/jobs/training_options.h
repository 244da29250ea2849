/* How each training task's options are read from a request. */
#pragma once

#include "api/jobs/job.h"
#include "planners/training.h"

struct training_options {
    const struct training_task *task;
    const char *schema; /* of the options, in api/openapi/ */
    /* Turns checked options into the task's struct, and fills in the defaults that they lack. Pointers in
     * faults are relative to the options. The job itself handles the option "model", the id of a model to
     * start from, which every schema lists. */
    void *(*read)(const struct job_context *context, json_t *options, struct fault *fault);
    void (*release)(const struct job_context *context, void *options); /* NULL for free() */
    /* Optional: turns a body that has passed the schema Advice into the task's struct. */
    void (*read_advice)(const json_t *body, void *advice);
};

extern const struct training_options dqn_training_options, follow_training_options, landing_training_options;

/* NULL for an unknown task. */
const struct training_options *training_options_named(const char *task);

/* Binds the option "hidden", a list of at most NETWORK_MAX_LAYERS - 1 widths, as fields_bind() would. */
void training_bind_hidden(json_t *options, int *widths, int *count);
