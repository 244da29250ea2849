/* The formats of files that hold zones. */
#pragma once

#include "api/formats/zones/shapes.h"

/* file has passed the schema ZoneFile. Returns its contents as GeoJSON. Pointers in faults are relative to
 * it.
 */
json_t *zone_file_to_geojson(const json_t *file, struct fault *fault);
