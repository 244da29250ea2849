/* Finds cells with no data that a raster passes off as low ground. */
#pragma once

#include "api/formats/raster/protocol.h"

/* Refuses a flat area at the file's value 0 or below, if a cliff parts it from the rest: a warp leaves such
 * zeros, and some programs write -999 or -10000. A sea meets most of its shore gently. */
bool has_no_undeclared_fill(const struct raster_grid *grid, const float *heights, struct fault *fault);
