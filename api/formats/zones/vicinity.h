/* Which shapes of a file can matter on a map. It is judged in degrees, since a map's projection may not hold
 * far from it. */
#pragma once

#include <jansson.h>

#include "models/world/world.h"

#define VICINITY_M 3000 /* more than the greatest margin */

/* Longitudes go on past 180 in one that spans the antimeridian. */
struct degree_box {
    double west, south, east, north;
};

/* The world is on the Earth. */
struct degree_box degree_box_of_map(const struct world *world);
/* Round GeoJSON's coordinates, of any depth. */
struct degree_box degree_box_of_coordinates(const json_t *coordinates);
bool degree_box_is_on_earth(struct degree_box box);
struct degree_box degree_box_grown(struct degree_box box, double reach_m);
bool degree_boxes_meet(struct degree_box a, struct degree_box b);
