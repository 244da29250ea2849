/* From a path of cells to few, long legs. */
#pragma once

#include "planners/voxel/scene.h"

/* Appends the centres of the first cell, of each cell where the path turns, and of the last. */
void add_turning_points(const struct grid *grid, const struct cell_path *cells, struct path *path);

/* Pulls a clear path tight between its two ends. It stays clear and never grows longer. Thorough work takes
 * three times as long and gains about 1%. After a cancel the path is of no use. */
void shorten(const struct scene *scene, bool thorough, struct path *path);
