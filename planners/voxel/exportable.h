/* Mission files round positions to about a centimetre. On the Earth a route must keep its rules after that.
 */
#pragma once

#include "planners/voxel/scene.h"

/* The room that is kept for it beside legs. */
#define ROUNDING_ROOM_M 0.012

/* Of a path through the stops in the air. Always true off the Earth. */
bool path_can_be_exported(const struct scene *scene, const struct path *path);

/* Rounding turns a short leg by many degrees. So a path that keeps limits on its shape, but has such legs or
 * cannot be exported, is fitted again from `shortest`, with longer legs and gentler angles than the vehicle
 * needs. Returns whether the path can then be exported. */
bool path_make_exportable(const struct scene *scene, const struct path *stops, const struct path *shortest,
                          struct path *path);
