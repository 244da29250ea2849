/* Flies a known route in the simulator. Any thread may call. */
#pragma once

#include "models/base/watch.h"
#include "planners/simulation/guidance.h"
#include "planners/simulation/pilot.h"
#include "planners/simulation/track.h"

#define FLIGHT_MAX_PLANNED_S 86400.0

struct flight_plan {
    const struct world *world;    /* NULL for empty space */
    const struct path *waypoints; /* at least one */
    struct vehicle vehicle;       /* its speeds and its radius */
    struct flight_conditions conditions;
    uint64_t seed;
    /* Optional: the rules by which the track is judged, and the route, for its holds, speeds, take-offs and
     * landings. */
    const struct mission *mission;
    const struct route *route;
};

/* 4 m/s, and 3 m/s up or down, for a flight with no map. */
struct vehicle vehicle_in_empty_space(void);

/* Guidance that cuts corners by no more than the plan has room for. The caller closes it. */
void flight_plan_guide(const struct flight_plan *plan, struct guidance *guidance);
/* Refuses a flight that would last longer than FLIGHT_MAX_PLANNED_S. */
bool flight_plan_check(const struct flight_plan *plan, struct fault *fault);

/* Starts hovering at the first waypoint. A collision or a time-out is an outcome: it fails only when it is
 * stopped. *passed counts the waypoints, in order, that the aircraft came within ARRIVAL_RADIUS_M of. */
bool flight_follow(const struct flight_plan *plan, struct pilot *pilot, const struct watch *watch,
                   struct flight_log *log, size_t *passed, struct fault *fault);
