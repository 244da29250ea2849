/* The zones that a file holds for one map. Any thread may call. */
#pragma once

#include <jansson.h>

#include "models/base/bytes.h"
#include "models/world/world.h"

enum { ZONES_MAX = 1000 }; /* in a job */

/* entry has passed the schema ZonesInFile. Returns named circles and polygons of the schema Zone, not yet
 * checked against it, and adds a note for all that was left out or changed. Pointers in faults are relative
 * to the entry's file. */
json_t *zone_file_read(const json_t *entry, const struct world *world, struct bytes *notes,
                       struct fault *fault);
