/* What an aircraft can fly, as a mission states it. */
#pragma once

#include "models/vehicle/autopilot.h"

struct vehicle {
    double radius_m, speed_mps, climb_rate_mps, descent_rate_mps;
    double max_turn_deg, max_climb_deg, max_descent_deg, min_leg_m;
    double tolerance_m;       /* the room that planning leaves for it to stray */
    enum autopilot autopilot; /* AUTOPILOT_OTHER for a route that suits both PX4 and ArduPilot */
};
