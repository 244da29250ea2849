/* What an aircraft can fly, as a mission states it. */
#pragma once

struct vehicle {
    double radius_m, speed_mps, climb_rate_mps, descent_rate_mps;
    double max_turn_deg, max_climb_deg, max_descent_deg, min_leg_m;
};
