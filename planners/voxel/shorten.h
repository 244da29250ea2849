/* From a path of cells to few, long legs. */
#pragma once

#include "planners/voxel/scene.h"

/* Appends the centres of the first cell, of each cell where the path turns, and of the last. */
void add_turning_points(const struct grid *grid, const struct cell_path *cells, struct path *path);

/* Pulls a clear path tight between its two ends. It stays clear and never grows longer. */
void shorten(const struct scene *scene, struct path *path);
