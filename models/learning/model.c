#include "models/learning/model.h"

#include <stdio.h>
#include <string.h>

#include "models/base/memory.h"
#include "models/learning/matrix.h"

struct name {
    char text[96];
};

static struct name layer_part(const char *network, int layer, const char *part)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%s.%d.%s", network, layer, part);
    return name;
}

static struct name part_of(const char *whole, const char *part)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%s.%s", whole, part);
    return name;
}

void model_clear(struct model *model)
{
    for (size_t i = 0; i < model->tensors.count; i++) {
        free(model->tensors.items[i].name);
        free(model->tensors.items[i].values);
    }
    for (size_t i = 0; i < model->notes.count; i++) {
        free(model->notes.items[i].name);
        free(model->notes.items[i].text);
    }
    free(model->tensors.items);
    free(model->notes.items);
    *model = (struct model){0};
}

void model_put_tensor(struct model *model, const char *name, int rank, const size_t *shape,
                      const void *values)
{
    struct tensor tensor = {.name = text_copy(name), .rank = rank, .count = 1};
    for (int axis = 0; axis < rank; axis++) {
        tensor.shape[axis] = shape[axis];
        tensor.count *= shape[axis];
    }
    tensor.values = memory_copy(values, tensor.count, sizeof(float));
    PUSH(&model->tensors, tensor);
}

const struct tensor *model_tensor(const struct model *model, const char *name)
{
    for (size_t i = 0; i < model->tensors.count; i++)
        if (!strcmp(model->tensors.items[i].name, name))
            return &model->tensors.items[i];
    return NULL;
}

static struct model_note *find_note(const struct model *model, const char *name)
{
    for (size_t i = 0; i < model->notes.count; i++)
        if (!strcmp(model->notes.items[i].name, name))
            return &model->notes.items[i];
    return NULL;
}

void model_put_text(struct model *model, const char *name, const char *text)
{
    struct model_note *note = find_note(model, name);
    char *copy = text_copy(text);
    if (note) {
        free(note->text);
        note->text = copy;
    } else {
        PUSH(&model->notes, (struct model_note){text_copy(name), copy});
    }
}

const char *model_text(const struct model *model, const char *name)
{
    const struct model_note *note = find_note(model, name);
    return note ? note->text : NULL;
}

void model_put_number(struct model *model, const char *name, double number)
{
    char text[32];
    snprintf(text, sizeof text, "%.17g", number);
    model_put_text(model, name, text);
}

double model_number(const struct model *model, const char *name, double otherwise)
{
    const char *text = model_text(model, name);
    char *end = NULL;
    double number = text ? strtod(text, &end) : NAN;
    return isfinite(number) && end != text && !*end ? number : otherwise;
}

void model_put_network(struct model *model, const char *name, const struct network *network)
{
    float *weights = NEW(float, network->parameter_count);
    for (int layer = 0; layer < network->layer_count; layer++) {
        int inputs = network->widths[layer], outputs = network->widths[layer + 1];
        size_t shape[] = {outputs, inputs};
        matrix_transpose(network_weights(network, layer), inputs, outputs, weights);
        model_put_tensor(model, layer_part(name, layer, "weight").text, 2, shape, weights);
        model_put_tensor(model, layer_part(name, layer, "bias").text, 1, shape,
                         network_biases(network, layer));
    }
    free(weights);
}

/* Fills widths[layer + 1], given widths[layer]. */
static bool read_width(const struct model *model, const char *name, int layer, int *widths,
                       struct fault *fault)
{
    struct name weight_name = layer_part(name, layer, "weight"), bias_name = layer_part(name, layer, "bias");
    const struct tensor *weight = model_tensor(model, weight_name.text);
    const struct tensor *bias = model_tensor(model, bias_name.text);
    if (!weight || !bias)
        return fault_set(fault, FAULT_UNSUPPORTED_MODEL, "The model lacks the tensor %s.",
                         weight ? bias_name.text : weight_name.text);
    if (weight->rank != 2 || weight->shape[1] != (size_t)widths[layer] || weight->shape[0] < 1 ||
        weight->shape[0] > NETWORK_MAX_WIDTH)
        return fault_set(fault, FAULT_UNSUPPORTED_MODEL,
                         "The tensor %s has the wrong shape. It must be [N, %d], with N from 1 to %d.",
                         weight_name.text, widths[layer], NETWORK_MAX_WIDTH);
    if (bias->rank != 1 || bias->count != weight->shape[0])
        return fault_set(fault, FAULT_UNSUPPORTED_MODEL,
                         "The tensor %s has the wrong shape. It must be [%zu].", bias_name.text,
                         weight->shape[0]);
    widths[layer + 1] = (int)weight->shape[0];
    return true;
}

/* One that was ignored, such as a layer after a gap in the numbers, would make this another network. */
static bool refuse_stray_tensors(const struct model *model, const char *name, int layer_count,
                                 struct fault *fault)
{
    struct name prefix = part_of(name, "");
    for (size_t i = 0; i < model->tensors.count; i++) {
        const char *found = model->tensors.items[i].name;
        bool is_stray = strncmp(found, prefix.text, strlen(prefix.text)) == 0;
        for (int layer = 0; is_stray && layer < layer_count; layer++)
            is_stray = strcmp(found, layer_part(name, layer, "weight").text) != 0 &&
                       strcmp(found, layer_part(name, layer, "bias").text) != 0;
        if (is_stray)
            return fault_set(fault, FAULT_UNSUPPORTED_MODEL,
                             "The tensor %.80s has no place in the network %s. Each layer has a weight and a "
                             "bias, and the layers are numbered 0, 1, 2 with no gaps.",
                             found, name);
    }
    return true;
}

bool model_get_network(const struct model *model, const char *name, int inputs, int outputs,
                       struct network *network, struct fault *fault)
{
    *network = (struct network){0};
    int widths[NETWORK_MAX_LAYERS + 1] = {inputs}, count = 0;
    do {
        if (count == NETWORK_MAX_LAYERS)
            return fault_set(fault, FAULT_UNSUPPORTED_MODEL, "The network %s has more than %d layers.", name,
                             NETWORK_MAX_LAYERS);
        if (!read_width(model, name, count++, widths, fault))
            return false;
    } while (model_tensor(model, layer_part(name, count, "weight").text));
    if (!refuse_stray_tensors(model, name, count, fault))
        return false;
    if (widths[count] != outputs)
        return fault_set(fault, FAULT_UNSUPPORTED_MODEL,
                         "The network %s has the wrong shape: %d outputs, where its task needs %d.", name,
                         widths[count], outputs);
    network_init(network, widths, count);
    for (int layer = 0; layer < count; layer++) {
        matrix_transpose(model_tensor(model, layer_part(name, layer, "weight").text)->values,
                         widths[layer + 1], widths[layer], network_weights(network, layer));
        memcpy(network_biases(network, layer),
               model_tensor(model, layer_part(name, layer, "bias").text)->values,
               widths[layer + 1] * sizeof(float));
    }
    return true;
}

void model_put_adam(struct model *model, const char *name, const struct adam *adam)
{
    model_put_tensor(model, part_of(name, "mean").text, 1, &adam->count, adam->mean);
    model_put_tensor(model, part_of(name, "square").text, 1, &adam->count, adam->square);
    model_put_number(model, part_of(name, "steps").text, (double)adam->steps);
}

bool model_get_adam(const struct model *model, const char *name, struct adam *adam, struct fault *fault)
{
    const struct tensor *mean = model_tensor(model, part_of(name, "mean").text);
    const struct tensor *square = model_tensor(model, part_of(name, "square").text);
    if (!mean || !square || mean->count != adam->count || square->count != adam->count)
        return fault_set(fault, FAULT_UNSUPPORTED_MODEL, "The optimiser %s does not fit its network.", name);
    memcpy(adam->mean, mean->values, adam->count * sizeof(float));
    memcpy(adam->square, square->values, adam->count * sizeof(float));
    adam->steps = (long)model_number(model, part_of(name, "steps").text, 0);
    return true;
}
