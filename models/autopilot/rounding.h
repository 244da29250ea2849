/* Files and MAVLink hold places to 1e-7 degrees, about a centimetre, and autopilots hold heights to one. */
#pragma once

#include "models/autopilot/itinerary.h"
#include "models/route/verify.h"

struct geodetic place_rounded(const struct world *world, struct vec2 point);

/* Gives each of the route's waypoints as an item in whole 1e-7 degrees and centimetres, such that the legs
 * still pass the verifier. zero_z is the z that heights count from, except in FRAME_TERRAIN. */
bool route_round(const struct verifier *verifier, const struct route *route, enum height_frame frame,
                 double zero_z, const struct watch *watch, struct items *out, struct fault *fault);
