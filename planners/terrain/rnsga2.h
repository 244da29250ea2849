/* The options of the terrain planner, rnsga2_planner. */
#pragma once

#include "planners/nsga2/evolution.h"

enum rnsga2_recipe { RNSGA2_TUNED, RNSGA2_PAPER };

struct rnsga2_settings {
    enum rnsga2_recipe recipe;
    struct evolution_settings evolution;
    double mutation;
    int waypoints; /* free ones in each stage, for the paper's recipe */
};

struct rnsga2_settings rnsga2_defaults(enum rnsga2_recipe recipe);
