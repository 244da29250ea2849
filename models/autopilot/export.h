/* From a route to an itinerary that has itself been verified, for files and for uploads. */
#pragma once

#include "models/autopilot/itinerary.h"
#include "models/route/verify.h"

#define STOP_HOLD_S 1.0 /* a hold that only makes a stop, so that nothing is lost without it */

struct export_options {
    enum format_content content;
    enum autopilot autopilot;
    enum height_frame frame;
    size_t max_items;  /* 0 for the autopilot's usual number */
    double most_leg_m; /* a longer line gets waypoints on the way; 0 for no limit */
    bool wants_fence, wants_geoid;
    bool leaves_speed; /* to the vehicle */
    bool visits_start; /* the vehicle takes off a little way from it */
};

/* Refuses a route that is not valid. */
bool export_allows(const struct route *route, struct fault *fault);
bool export_needs_earth(const struct world *world, struct fault *fault);

/* The fence joins the mission's zones. The caller clears the itinerary either way. */
bool export_itinerary(const struct world *world, struct mission *mission, const struct route *route,
                      const struct export_options *options, const struct watch *watch, struct itinerary *out,
                      struct fault *fault);
