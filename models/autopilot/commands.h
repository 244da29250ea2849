/* MAVLink commands whose effect on the flight cannot be told from a file. */
#pragma once

#include "models/autopilot/itinerary.h"

/* For an item that a flight on paper does not perform. One that leaves the track alone, such as a camera's,
 * passes. Any other is refused, by name where it has one. */
bool command_may_be_passed(const struct item *item, struct fault *fault);
