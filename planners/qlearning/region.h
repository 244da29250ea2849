/* The cells that the improved variant keeps: those near the line from start to goal, and those near the
 * obstacles that the line hits. */
#pragma once

#include "planners/voxel/grid.h"

struct region;

/* Each widening doubles the distance from the line. NULL, which keeps every cell, once that is no cut. */
struct region *region_new(const struct grid_query *query, int widenings);
void region_free(struct region *region);

/* Bit m is set if move m ends on a kept cell. */
uint32_t region_moves(const struct region *region, struct cell cell);
