/* A mission on a voxel map, and how its stops are tied to a grid. To ask what another radius, no zones or
 * free unknown space would change, copy the scene and change it. */
#pragma once

#include "models/base/bytes.h"
#include "models/route/timing.h"
#include "planners/voxel/grid/grid.h"

struct scene {
    const struct world *world;
    const struct voxel_map *map; /* the world's, or a variant of it */
    struct mission mission;      /* a shallow copy */
    const struct watch *watch;
};

/* A typical width of the map's voxels. */
static inline double scene_cell_m(const struct scene *scene)
{
    struct vec3 resolution = scene->map->resolution;
    return (resolution.x + resolution.y + resolution.z) / 3;
}

bool scene_leg_clear(const struct scene *scene, struct vec3 a, struct vec3 b);

/* Whether the route may begin or end at this stop with a vertical leg. */
bool scene_stop_on_floor(const struct scene *scene, size_t stop);
/* Where level flight passes a stop: the stop, or the top of its vertical leg. False if the stop is blocked.
 */
bool scene_airborne(const struct scene *scene, size_t stop, struct vec3 *point);

/* A grid that is made once for each radius and set of zones. Give it back with world_release(). */
const struct grid *scene_hold_grid(const struct scene *scene, bool half_step, struct fault *fault);
struct grid_plan scene_grid_plan(const struct scene *scene, bool half_step);
/* Whether the radius closes cells, so that a smaller one could open a way. */
bool scene_radius_matters(const struct scene *scene);
/* Whether a grid of half steps could open a way, at a fair cost. */
bool scene_wants_half_step(const struct scene *scene);

/* The nearest open cell that a clear leg joins to the point. */
bool scene_anchor(const struct scene *scene, const struct grid *grid, struct vec3 point, struct cell *cell);
/* Anchors of two points that legal moves join, if there are any. The two nearest may be known to be apart. */
bool scene_connected_anchors(const struct scene *scene, const struct grid *grid, struct vec3 a, struct vec3 b,
                             bool nearest_are_apart, struct cell anchors[2]);
