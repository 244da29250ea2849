/* Rooms of the size and with the query of the Q-learning paper. */
#pragma once

#include "planners/voxel/grid/grid.h"

static const struct cell room_size = {90, 60, 50}, room_start = {6, 54, 0}, room_goal = {78, 30, 18};

/* Boxes, standing or hanging, fill about a tenth of it. At least one is on the line from start to goal, and
 * a path joins the two. */
struct voxel_map *paper_room(uint64_t seed);
