/* Where a stop that is blocked could be moved to. */
#pragma once

#include "planners/voxel/scene.h"

struct free_place {
    struct vec3 point;
    double distance_m; /* INFINITY if there is none */
};

struct free_places {
    struct free_place reached; /* the nearest that a route joins to the neighbouring stop */
    struct free_place cut_off; /* the nearest of all, if that is another */
};

struct free_places nearest_free_places(const struct scene *scene, size_t stop);
