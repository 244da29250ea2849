/* The task `landing`: DDPG adjusts the PID gains, with or without COACH's corrective advice. */
#pragma once

#include "planners/simulation/ddpg_training.h"
#include "planners/simulation/lander.h"

enum landing_adviser { ADVISER_NONE, ADVISER_SCRIPTED, ADVISER_USER };

/* The options of landing_training. */
struct landing_recipe {
    struct ddpg_recipe ddpg;
    enum landing_adviser adviser;
    float advice_rate;  /* how often the scripted adviser speaks, per decision */
    float advice_share; /* of the training, after which it falls silent */
    /* So many episodes, spread evenly over the training, run at pace times real time and are shown as events
     * named "state". */
    int paced_episodes;
    double pace;
};

/* What training_take_advice() fills: 1 for more of a gain, -1 for less, or 0. */
struct landing_advice {
    float signs[GAIN_COUNT];
};

struct landing_recipe landing_recipe(bool as_in_paper);
