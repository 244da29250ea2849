/* Why a voxel mission cannot be flown, and what would let it. Each fills the fault and returns false. */
#pragma once

#include "planners/voxel/scene.h"

bool diagnose_blocked_stop(const struct scene *scene, size_t stop, struct fault *fault);
/* No path on the grid joins this stop to the next. */
bool diagnose_no_route(const struct scene *scene, size_t stop, struct fault *fault);
