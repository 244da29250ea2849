/* A stored route, opened for an export or an upload. */
#pragma once

#include "api/jobs/check_file.h"
#include "models/autopilot/export.h"

struct export_source {
    struct stored_route stored;
    bool leaves_speed; /* to the vehicle */
};

/* Refuses a route that is not valid, or whose file had commands that would be lost. Close the stored route
 * either way. */
bool export_open(const struct job_context *context, const char *id, struct export_source *source,
                 struct fault *fault);
