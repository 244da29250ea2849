/* The limits on a route's shape and size: meeting them, and saying which could not be met. */
#pragma once

#include "models/base/memory.h"
#include "models/route/verify.h"
#include "planners/voxel/scene.h"

static inline struct path path_copy(const struct path *path)
{
    return (struct path){memory_copy(path->items, path->count, sizeof *path->items), path->count,
                         path->count};
}

/* Changes a clear path through the stops, if need be, so that it keeps the mission's limits. It stays clear,
 * and is left as it is where that fails. */
void limits_fit(const struct scene *scene, const struct path *stops, struct path *path);
/* Moves a flyable path away from obstacles, as far as the limits allow. */
void limits_centre(const struct scene *scene, const struct path *stops, struct path *path);
/* Those that the vehicle sets. */
rule_set shape_rules(const struct vehicle *vehicle);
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

/* Whether the route along a path keeps the limits. If not, and it is the best so far, it is noted in `best`,
 * which may be NULL. */
bool limits_hold(const struct scene *scene, const struct path *path, struct shortfall *best);
/* Notes a route that keeps the limits only until an export rounds it. */
void shortfall_of_rounding(struct shortfall *best, const struct scene *scene, const struct path *path);
void shortfall_explain(const struct shortfall *best, const struct scene *scene, const struct path *stops,
                       struct fault *fault);
