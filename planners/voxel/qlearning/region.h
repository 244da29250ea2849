/* The cells that the improved variant keeps: those near the line from start to goal, and those near the
 * obstacles that the line hits. */
#pragma once

#include "planners/voxel/grid/grid.h"

struct region;

/* Near is within reach cells. NULL, which keeps every cell, for a reach too large to be worth a cut. */
struct region *region_new(const struct grid_query *query, int reach);
void region_free(struct region *region);

/* Bit m is set if move m ends on a kept cell. */
uint32_t region_moves(const struct region *region, struct cell cell);
