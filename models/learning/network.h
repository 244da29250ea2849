/* A multilayer perceptron: ReLU between layers, and a linear output. Batches are dense, one row a sample. */
#pragma once

#include <stddef.h>

#include "models/base/rng.h"

enum { NETWORK_MAX_LAYERS = 8, NETWORK_MAX_WIDTH = 4096 };

struct network {
    int layer_count;
    int widths[NETWORK_MAX_LAYERS + 1]; /* the input's, then each layer's */
    /* Layer after layer: weights as [inputs][outputs], then biases. A gradient is laid out alike. */
    float *parameters;
    size_t parameter_count, offsets[NETWORK_MAX_LAYERS];
};

/* All zero. widths has layer_count + 1 members. */
void network_init(struct network *network, const int *widths, int layer_count);
void network_init_copy(struct network *network, const struct network *original);
void network_close(struct network *network);

/* He's uniform weights, those of the last layer times output_scale, and no biases. */
void network_randomize(struct network *network, struct rng *rng, float output_scale);
/* Moves the target this share of the way to a network of the same shape. 1 copies it. */
void network_blend(struct network *target, const struct network *source, float share);

static inline int network_outputs(const struct network *network)
{
    return network->widths[network->layer_count];
}

static inline float *network_weights(const struct network *network, int layer)
{
    return network->parameters + network->offsets[layer];
}

static inline float *network_biases(const struct network *network, int layer)
{
    return network_weights(network, layer) + network->widths[layer] * network->widths[layer + 1];
}

/* One thread's working memory, for any network of one shape. A network itself is only read, so threads may
 * share it. */
struct network_pass {
    int max_rows, rows;
    const float *input;
    float *activations[NETWORK_MAX_LAYERS];
    float *deltas[2], *transposed, *ones; /* made by the first backward pass */
};

void network_pass_init(struct network_pass *pass, const struct network *network, int max_rows);
void network_pass_close(struct network_pass *pass);

/* Returns [rows][outputs], which the caller may change, valid until the pass is used again. */
float *network_forward(const struct network *network, struct network_pass *pass, const float *input,
                       int rows);

/* From the loss's gradient at the outputs of the last forward pass, whose input must still be there, writes
 * its gradient at the parameters (summed over rows) and at the input. Either may be NULL, to save its cost.
 */
void network_backward(const struct network *network, struct network_pass *pass, const float *output_gradient,
                      float *parameter_gradient, float *input_gradient);
