/* Where a route passes its stops in the air, and how much room each has there. */
#pragma once

#include "planners/voxel/scene.h"

/* Fills `airborne` with a point for each stop: itself, or the top of its take-off or landing. False at the
 * first stop that is blocked, whose index is then airborne->count. It sets scene->tight anew; the caller
 * frees its items. */
bool stops_place(struct scene *scene, struct path *airborne);
/* Lists the scene's tight stops again, after a point in `airborne` has moved. */
void stops_measure_room(struct scene *scene, const struct path *airborne);
