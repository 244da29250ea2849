/* The parameters on which an autopilot's turns and speeds depend. */
#pragma once

#include "models/autopilot/settings.h"
#include "models/vehicle/performance.h"

/* Those that must leave their defaults for the vehicle's speeds and rates to count, since no item sets them.
 */
struct settings flight_settings(enum autopilot autopilot, const struct vehicle *vehicle);
/* All of them, at their defaults: what to ask a vehicle for. */
struct settings flight_parameters(enum autopilot autopilot);
/* Makes the vehicle fly as one with these parameters does. It then points to *traits. */
void vehicle_take_parameters(struct vehicle *vehicle, enum autopilot autopilot, const struct settings *held,
                             struct autopilot_traits *traits);
