/* A route's failsafe, settings and rally points in JSON. */
#pragma once

#include "api/jobs/job.h"
#include "models/autopilot/failsafe.h"

bool rally_points_from_json(const struct world *world, const json_t *request, struct mission *mission,
                            struct fault *fault);
json_t *settings_to_json(const struct settings *settings);
/* Gives each route in the array its member `failsafe`, on a map that is on the Earth. */
void routes_add_failsafes(const struct world *world, const struct mission *mission,
                          const struct route *routes, const struct watch *watch, json_t *array);
