#include "models/route/timing.h"

static double steady_s(const struct vehicle *vehicle, double speed_mps, double length_m, double rise_m)
{
    return greater(length_m / speed_mps,
                   rise_m > 0 ? rise_m / vehicle->climb_rate_mps : -rise_m / vehicle->descent_rate_mps);
}

double leg_duration_s(const struct vehicle *vehicle, struct vec3 a, struct vec3 b)
{
    return steady_s(vehicle, vehicle->speed_mps, vec3_distance(a, b), b.z - a.z);
}

void route_time(const struct vehicle *vehicle, struct route *route)
{
    route->length_m = route->duration_s = 0;
    for (size_t i = 0; i < route->legs.count; i++) {
        struct leg *leg = &route->legs.items[i];
        double length_m = leg_length_m(leg), speed_mps = leg->speed_mps ? leg->speed_mps : vehicle->speed_mps;
        leg->start_m = route->length_m;
        leg->start_s = route->duration_s;
        leg->duration_s = leg->hold_s + steady_s(vehicle, speed_mps, length_m, leg->to.z - leg->from.z);
        route->length_m += length_m;
        route->duration_s += leg->duration_s;
    }
}
