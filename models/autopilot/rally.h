/* Rally points: places at which a return may end in place of home. */
#pragma once

#include "models/autopilot/itinerary.h"
#include "models/route/mission.h"

enum { RALLY_POINTS_MAX = 100 };

/* Refuses a point that is under the ground, or from which the way down is not clear. */
bool rally_point_verify(const struct world *world, const struct mission *mission, struct vec3 point,
                        struct fault *fault);
/* Adds those of a file or a vehicle to the mission's, as they are. */
bool mission_add_rally_points(const struct world *world, const struct items *points, double home_z,
                              struct mission *mission, struct fault *fault);
/* In whole metres above home, which is all that ArduPilot stores. */
void rally_items(const struct world *world, const struct mission *mission, double home_z, struct items *out);
