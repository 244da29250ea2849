#include "models/learning/adam.h"

#include "models/base/memory.h"

void adam_init(struct adam *adam, const struct network *network)
{
    size_t count = network->parameter_count;
    *adam = (struct adam){count, NEW(float, count), NEW(float, count), NEW(float, count), 0};
}

void adam_close(struct adam *adam)
{
    free(adam->gradient);
    free(adam->mean);
    free(adam->square);
    *adam = (struct adam){0};
}

void adam_step(struct adam *adam, struct network *network, float rate)
{
    adam->steps++;
    float step = (float)(rate / (1 - pow(0.9, adam->steps)));
    float unbias = (float)(1 / (1 - pow(0.999, adam->steps)));
    for (size_t i = 0; i < adam->count; i++) {
        float gradient = adam->gradient[i] + 1e-15F;
        adam->mean[i] += 0.1F * (gradient - adam->mean[i]);
        adam->square[i] += 0.001F * (gradient * gradient - adam->square[i]);
        network->parameters[i] -= step * adam->mean[i] / (sqrtf(adam->square[i] * unbias) + 1e-8F);
    }
}
