/* Whether a route leaves an autopilot room for its usual errors. One that was planned with a tolerance does.
 */
#pragma once

#include "models/base/notes.h"
#include "models/route/verify.h"

/* The autopilot's default, or least_m rounded up if that is more. */
double tolerance_to_plan_with_m(const struct world *world, const struct mission *mission,
                                enum autopilot autopilot, double least_m);
/* Refuses a route on which the aircraft could touch the ground, an obstacle or a zone. Where it could only
 * pass a limit, a note says by how much. */
bool route_has_room(const struct world *world, const struct mission *mission, const struct route *route,
                    struct bytes *notes, struct fault *fault);
