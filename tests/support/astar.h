/* Textbook A* on the voxels themselves: 26 moves, no corner cutting, a binary heap, the empty-space estimate,
 * and ties to the deeper node. It is the reference for `search` and its baseline, and shares no code with it.
 */
#pragma once

#include "models/world/voxels/voxels.h"

struct astar;

struct astar *astar_new(const struct voxel_map *map);
void astar_free(struct astar *astar);
/* The length of a shortest path in metres; INFINITY for none. */
double astar_length_m(struct astar *astar, struct cell start, struct cell goal);
