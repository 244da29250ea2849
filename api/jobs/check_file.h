/* A mission file made elsewhere, as input to the check job. */
#pragma once

#include "api/jobs/check_file_flown.h"

/* Start from {0}, and clear it either way. */
struct checked_file {
    const struct mission_format *format;
    struct itinerary itinerary;
    struct flown flown;
    size_t fence_zones;
    bool leaves_speed; /* to the vehicle: it could state one, and does not */
};

/* Reads a request's "file" (the schema MissionFile). The file's fence joins the mission's zones, and its
 * speed becomes the vehicle's. Pointers in faults are relative to the file. */
bool checked_file_read(const struct world *world, const json_t *json, struct mission *mission,
                       struct checked_file *file, struct fault *fault);
/* In place of route_verify(): it also judges corners that are cut, and the ways from home and back.
 * Sets the route's waypoints. *about becomes the result's "file". */
bool checked_file_verify(const struct world *world, const struct mission *mission, struct checked_file *file,
                         const struct watch *watch, struct route *route, struct violations *found,
                         json_t **about, struct fault *fault);
void checked_file_clear(struct checked_file *file);
