/* Which verified routes are returned, and which of them is recommended. */
#pragma once

#include "planners/planner.h"

/* Takes over the routes, and keeps the valid ones that no other beats, from short to long. An earlier one
 * wins a tie. */
void keep_pareto_set(struct route *routes, size_t count, struct routes *out);
/* With radars, the route that alone dominates most; without, the shortest once waypoints count as length. */
size_t recommend(const struct mission *mission, const struct routes *routes);
