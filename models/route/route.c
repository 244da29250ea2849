#include "models/route/route.h"

#include <stdlib.h>

#define VERTICAL_RUN_M 1e-6

void route_clear(struct route *route)
{
    free(route->waypoints.items);
    free(route->cells.items);
    *route = (struct route){0};
}

void routes_clear(struct routes *routes)
{
    for (size_t i = 0; i < routes->count; i++)
        route_clear(&routes->items[i]);
    free(routes->items);
    *routes = (struct routes){0};
}

double path_length_m(const struct path *path)
{
    double length_m = 0;
    for (size_t i = 1; i < path->count; i++)
        length_m += vec3_distance(path->items[i - 1], path->items[i]);
    return length_m;
}

bool leg_is_vertical(struct vec3 a, struct vec3 b)
{
    return vec2_distance(vec3_xy(a), vec3_xy(b)) <= VERTICAL_RUN_M;
}

double leg_slope_deg(struct vec3 a, struct vec3 b)
{
    return degrees(atan2(b.z - a.z, vec2_distance(vec3_xy(a), vec3_xy(b))));
}

double turn_deg(struct vec2 before, struct vec2 after)
{
    return degrees(atan2(fabs(vec2_cross(before, after)), vec2_dot(before, after)));
}

double leg_duration_s(const struct vehicle *vehicle, struct vec3 a, struct vec3 b)
{
    double rise_m = b.z - a.z;
    double vertical_s = rise_m > 0 ? rise_m / vehicle->climb_rate_mps : -rise_m / vehicle->descent_rate_mps;
    return greater(vec3_distance(a, b) / vehicle->speed_mps, vertical_s);
}
