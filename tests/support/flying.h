/* What the tests and benchmarks of flight share. */
#pragma once

#include "models/world/voxels/generate.h"
#include "planners/simulation/follow.h"

/* The model inside the binary. The caller clears it. */
struct model shipped_model(const char *task);

/* Flies the plan, with the geometric controller if model is NULL. The caller clears the log. */
struct flight_log fly_plan(const struct flight_plan *plan, const struct model *model);

struct planned_flights {
    int flown, arrived;
    double max_error_m;
    double duration_ratio; /* of the time flown to the routes' own durations */
};

/* Plans default missions across generated worlds of every kind, and flies them at this speed. */
struct planned_flights fly_planned_routes(const struct model *model,
                                          const struct flight_conditions *conditions, double speed_mps,
                                          int count, uint64_t seed);
