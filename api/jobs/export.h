/* From a stored route to an itinerary that has itself been verified, for files and for uploads. */
#pragma once

#include "api/jobs/check_file.h"

struct export_source {
    struct stored_route stored;
    bool leaves_speed; /* to the vehicle */
};

/* Refuses a route that is not valid, or whose file had commands that would be lost. Close the stored route
 * either way. */
bool export_open(const struct job_context *context, const char *id, struct export_source *source,
                 struct fault *fault);
bool export_needs_earth(const struct world *world, struct fault *fault);

struct export_options {
    enum format_content content;
    enum autopilot autopilot;
    enum height_frame frame;
    size_t max_items; /* 0 for the autopilot's usual number */
    bool wants_fence, wants_geoid;
    bool visits_start; /* the vehicle takes off a little way from it */
};

/* The fence joins the source's zones. The caller clears the itinerary either way. */
bool export_itinerary(struct export_source *source, const struct export_options *options,
                      const struct watch *watch, struct itinerary *out, struct fault *fault);

/* The parts of export_itinerary(). */

/* Makes a fence of the zones that the path stays clear of at any height, and notes those left out. */
void export_fence(const struct world *world, const struct mission *mission, const struct path *path,
                  struct itinerary *out);
struct geodetic export_round_place(const struct world *world, struct vec2 point);

/* Gives each point as a waypoint in whole 1e-7 degrees and centimetres, such that the legs still pass the
 * judge. zero_z is the z that heights count from, except in FRAME_TERRAIN. */
bool export_round(struct judge *judge, const struct path *path, enum height_frame frame, double zero_z,
                  struct items *out, struct fault *fault);
