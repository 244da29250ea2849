/* Waypoints joined by straight legs, and the measures of a leg that need no map. */
#pragma once

#include "models/route/mission.h"

struct path {
    struct vec3 *items;
    size_t count, capacity;
};

struct route {
    struct path waypoints;
    /* Set by route_verify(). */
    bool valid, takes_off, lands; /* whether the first and the last leg are exempt vertical ones */
    double length_m, duration_s;
    double exposure, mean_agl_m, min_clearance_m; /* terrain only */
    /* Set by a voxel planner: the grid path before it was shortened. */
    struct cell_path cells;
    double grid_length_m;
};

struct routes {
    struct route *items;
    size_t count, capacity;
};

void route_clear(struct route *route);
void routes_clear(struct routes *routes);

double path_length_m(const struct path *path);
bool leg_is_vertical(struct vec3 a, struct vec3 b); /* also when it has no length */
double leg_slope_deg(struct vec3 a, struct vec3 b); /* negative in descent */
/* The horizontal turn between two headings. A vertical leg keeps the heading of the leg before it. */
double turn_deg(struct vec2 before, struct vec2 after);
/* At the vehicle's speed, slowed where the climb or descent rate binds. */
double leg_duration_s(const struct vehicle *vehicle, struct vec3 a, struct vec3 b);
