/* The best routes of a whole run, and the choice among them that is returned. Start from {0}. */
#pragma once

#include "planners/planner.h"
#include "planners/terrain/editor.h"

struct front {
    struct population members; /* feasible, and none as good as another in every objective */
};

/* Holds the member's candidate if it belongs. */
void front_offer(struct front *front, const struct member *member);
void front_clear(struct front *front);

/* Up to `wanted` members, the recommended one first, then by the volume that each adds. The caller frees the
 * list. */
struct population front_choose(const struct front *front, const struct airspace *airspace, size_t wanted);

/* Fits the chosen routes to steep ground, and drops their needless waypoints, while there is time. editors
 * has one for each thread. */
void front_finish(const struct population *chosen, const struct airspace *airspace, struct editor *editors,
                  const struct watch *watch, struct paths *out);
