/* A mission file made elsewhere, as input to the check job. */
#pragma once

#include "api/jobs/mission_json.h"

/* Reads request["file"] (the schema MissionFile) into the route's waypoints, and adds the file's own fence
 * to the mission's zones. *about becomes what the result says of the file, under "file". */
bool check_file_read(const struct world *world, const json_t *file, struct mission *mission,
                     struct route *route, json_t **about, struct fault *fault);

/* Turns a GeoJSON or KML file (the schema ZoneFile) into an array of Zone objects. */
json_t *zones_from_file(const json_t *file, struct fault *fault);
