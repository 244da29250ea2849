/* The Adam optimiser (Kingma and Ba, 2015) with its published constants. */
#pragma once

#include "models/learning/network.h"

struct adam {
    size_t count;
    float *gradient; /* for network_backward() to fill */
    float *mean, *square;
    long steps;
};

void adam_init(struct adam *adam, const struct network *network);
void adam_close(struct adam *adam);

/* Moves the network against adam->gradient. */
void adam_step(struct adam *adam, struct network *network, float rate);
