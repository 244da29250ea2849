/* How long a flight takes. Routes, exports, checked files and max_duration all take their figure from here.
 */
#pragma once

#include "models/route/route.h"

/* At the vehicle's speed, slowed where the climb or descent rate binds. No flight of the leg is quicker. */
double leg_duration_s(const struct vehicle *vehicle, struct vec3 a, struct vec3 b);

/* Sets the route's length and duration, and when each leg begins. */
void route_time(const struct vehicle *vehicle, struct route *route);
