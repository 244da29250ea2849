/* The limits on a route's shape and size: meeting them, and saying which could not be met. */
#pragma once

#include "models/route/verify.h"
#include "planners/voxel/scene.h"

/* Changes a clear path through the stops, if need be, so that it keeps the mission's limits. It stays clear,
 * and is left as it is where that fails. */
void limits_fit(const struct scene *scene, const struct path *stops, struct path *path);
size_t limits_most_bytes(const struct vehicle *vehicle);

/* How the best of the routes tried falls short. Start with is_exact alone set. */
struct shortfall {
    rule_set rules; /* that it breaks */
    struct violation first;
    double length_m, duration_s;
    size_t waypoints;
    bool is_exact; /* the grid path is a shortest one */
    /* Of the last route: it breaks a limit on its legs; a more level one could do better. */
    bool shape_is_broken, level_may_help;
};

/* Keeps the route if it is the best so far. */
void shortfall_note(struct shortfall *best, const struct scene *scene, const struct route *route,
                    const struct violations *found);
void shortfall_explain(const struct shortfall *best, const struct scene *scene, const struct path *stops,
                       struct fault *fault);
