/* The one judge of routes. Every rule is held at every point of every leg. */
#pragma once

#include "models/base/watch.h"
#include "models/route/route.h"

struct violation {
    /* "obstacle", "outside_map", "no_terrain_data", "radar", "zone", "stop", or a limit's name in the API */
    const char *rule;
    size_t leg;
    struct vec3 position; /* the worst place */
    double amount;        /* by how much, in the rule's unit */
    int index;            /* of the zone, radar or stop; otherwise -1 */
    bool is_at_zone;
    double from_m, to_m; /* the stretch of the leg that is in or too near that zone */
};

struct violations {
    struct violation *items;
    size_t count, capacity;
};

void violation_add(struct violations *found, const char *rule, size_t leg, struct vec3 position,
                   double amount);

/* Sets route->valid and the route's measures, and appends what it breaks. Fails only if the judging itself
 * was cancelled or could not be prepared; a deadline does not stop it. */
bool route_verify(const struct world *world, const struct mission *mission, struct route *route,
                  const struct watch *watch, struct violations *found, struct fault *fault);

/* The rules that need the map's contents, for route_verify() alone. They set takes_off and lands. */
bool verify_on_voxels(const struct world *world, const struct mission *mission, struct route *route,
                      const struct watch *watch, struct violations *found, struct fault *fault);
/* Also sets exposure, mean_agl_m and min_clearance_m. */
bool verify_on_terrain(const struct world *world, const struct mission *mission, struct route *route,
                       const struct watch *watch, struct violations *found, struct fault *fault);
