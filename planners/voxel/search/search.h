/* Exact search: a shortest path of legal moves. */
#pragma once

#include "models/base/figures.h"
#include "planners/voxel/grid/grid.h"

/* What a search on a grid of this size may hold. One that needs more fails with FAULT_NOT_FOUND_IN_TIME. */
size_t search_most_bytes(struct cell size);

/* Any two open cells may be asked for; options and seed are not used. Fills an empty path and adds to
 * stats.expansions, unless stats is NULL. Fails with FAULT_NO_ROUTE, or when the watch stops it. */
bool search_find_cells(const struct grid_query *query, struct cell_path *path, struct figures *stats,
                       struct fault *fault);
