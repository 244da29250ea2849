/* What training leaves behind, as a model or a checkpoint: named tensors and texts. Start from {0}. */
#pragma once

#include "models/base/fault.h"
#include "models/learning/adam.h"

enum { TENSOR_MAX_RANK = 2 };

struct tensor {
    char *name;
    int rank;
    size_t shape[TENSOR_MAX_RANK], count;
    float *values;
};

struct model_note {
    char *name, *text;
};

struct model {
    struct {
        struct tensor *items;
        size_t count, capacity;
    } tensors;
    struct { /* the training job adds "task", "request" and "evaluation" */
        struct model_note *items;
        size_t count, capacity;
    } notes;
};

void model_clear(struct model *model);

/* Everything that is put is copied. Values may be unaligned. */
void model_put_tensor(struct model *model, const char *name, int rank, const size_t *shape,
                      const void *values);
const struct tensor *model_tensor(const struct model *model, const char *name); /* or NULL */
void model_put_text(struct model *model, const char *name, const char *text);
const char *model_text(const struct model *model, const char *name);         /* or NULL */
void model_put_number(struct model *model, const char *name, double number); /* as exact text */
double model_number(const struct model *model, const char *name, double otherwise);

/* As NAME.0.weight [outputs, inputs], NAME.0.bias, NAME.1.weight and so on, which is PyTorch's layout. */
void model_put_network(struct model *model, const char *name, const struct network *network);
/* Initialises the network with the hidden layers that the model has. FAULT_UNSUPPORTED_MODEL unless they
 * chain from these inputs to these outputs; the network is then left as {0}. */
bool model_get_network(const struct model *model, const char *name, int inputs, int outputs,
                       struct network *network, struct fault *fault);

void model_put_adam(struct model *model, const char *name, const struct adam *adam);
/* Into an initialised optimiser. */
bool model_get_adam(const struct model *model, const char *name, struct adam *adam, struct fault *fault);
