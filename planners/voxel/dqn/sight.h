/* What the policy sees of the grid: measures of the cells within SIGHT_RANGE of the vehicle along each axis.
 * They follow neither the goal nor any path. Arrays are indexed x + side * (y + side * z). */
#pragma once

#include "planners/voxel/grid/grid.h"

enum {
    SIGHT_RANGE = 15,
    SCALE_COUNT = 3,
    SCALE_SIDE = 5,
    SCALE_BLOCKS = SCALE_SIDE * SCALE_SIDE * SCALE_SIDE,
    DEPTH_SIDE = 9,
};

extern const int scale_strides[SCALE_COUNT];

struct sight {
    /* Blocked cells in 5 by 5 by 5 cubes, each as wide as its scale's stride. */
    uint8_t blocked[SCALE_COUNT][SCALE_BLOCKS];
    /* Open cells in a row along each move. */
    uint8_t ranges[GRID_MOVES];
    /* Six depth images, in parallel projection: [axis][backward or forward][later other axis][earlier one].
     * Straight lines start in the plane through the vehicle, at the cells that are in its line of sight. A
     * pixel holds 1 plus the longest open run among its lines, or 0 if it has none. Pixels grow outward.
     * A door shows as a deep pixel even to a vehicle that is pressed against its wall. */
    uint8_t depths[3][2][DEPTH_SIDE][DEPTH_SIDE];
};

void sight_take(const struct grid *grid, struct cell at, struct sight *sight);
