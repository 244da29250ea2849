/* Exact search: a shortest path of legal moves. */
#pragma once

#include "models/base/figures.h"
#include "planners/voxel/grid.h"

#define SEARCH_MOST_BYTES ((size_t)1 << 30)

/* Any two open cells may be asked for; options and seed are not used. Fills an empty path and adds to
 * stats.expansions, unless stats is NULL. Fails with FAULT_NO_ROUTE, or when the watch stops it. */
bool search_find_cells(const struct grid_query *query, struct cell_path *path, struct figures *stats,
                       struct fault *fault);
