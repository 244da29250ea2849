#pragma once

#include "api/formats/raster/sandbox.h"

/* The task "vector": sends each feature of zipped Shapefiles, a GeoPackage or GeoJSON as a GeoJSON Feature in
 * longitude and latitude. One whose CRS is not known keeps its coordinates, and has "no_crs": true. */
void send_vector(struct input_file file, char **arguments);
