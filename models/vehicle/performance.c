#include "models/vehicle/performance.h"

#include "models/base/vec.h"

/* A rate that is lifted is left to the autopilot. Items raise a rate between waypoints only. */
static double rate_mps(const struct autopilot_traits *traits, double usual_mps, double wanted_mps)
{
    return isinf(wanted_mps) || traits->sets_rates_by_item ? lesser(usual_mps, wanted_mps) : wanted_mps;
}

struct autopilot_traits traits_for_vehicle(const struct autopilot_traits *usual,
                                           const struct vehicle *vehicle)
{
    struct autopilot_traits traits = *usual;
    traits.most_speed_mps = greater(usual->most_speed_mps, vehicle->speed_mps);
    traits.climb_mps = rate_mps(usual, usual->climb_mps, vehicle->climb_rate_mps);
    traits.descent_mps = rate_mps(usual, usual->descent_mps, vehicle->descent_rate_mps);
    traits.take_off_mps = lesser(usual->take_off_mps, traits.climb_mps);
    traits.landing_mps = lesser(usual->landing_mps, traits.descent_mps);
    return traits;
}

struct autopilot_traits vehicle_traits(const struct vehicle *vehicle, enum autopilot autopilot)
{
    return vehicle->own_traits ? *vehicle->own_traits
                               : traits_for_vehicle(autopilot_traits(autopilot), vehicle);
}
