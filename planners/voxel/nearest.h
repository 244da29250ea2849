/* Where a stop that is blocked could be moved to. */
#pragma once

#include "planners/voxel/scene.h"

struct free_place {
    struct vec3 point;
    double distance_m; /* INFINITY if there is none */
    bool is_cut_off;   /* no free place nearby is joined to the neighbouring stop */
};

struct free_place nearest_free_place(const struct scene *scene, size_t stop);
