/* What an aircraft can fly, as a mission states it. */
#pragma once

#include "models/vehicle/autopilot.h"

struct vehicle {
    double radius_m, speed_mps, climb_rate_mps, descent_rate_mps;
    double max_turn_deg, max_climb_deg, max_descent_deg, min_leg_m;
    double tolerance_m;       /* the room that planning leaves for it to stray */
    enum autopilot autopilot; /* AUTOPILOT_OTHER for a route that suits both PX4 and ArduPilot */
    const struct autopilot_traits *own_traits; /* of the very vehicle, once its parameters have been read */
};

/* The autopilot once its parameters give this vehicle's speed and rates. */
struct autopilot_traits traits_for_vehicle(const struct autopilot_traits *usual,
                                           const struct vehicle *vehicle);
/* That, or the vehicle's own. */
struct autopilot_traits vehicle_traits(const struct vehicle *vehicle, enum autopilot autopilot);
