/* The checks before a mission goes to a vehicle: that it stands where the route begins, at the height that
 * the map has there, and that the route keeps the fence that the vehicle holds. */
#pragma once

#include "models/autopilot/export.h"

/* What a vehicle last said of itself. */
struct vehicle_status {
    enum autopilot autopilot;
    int type; /* MAV_TYPE */
    bool is_armed, has_position;
    struct geodetic place;
    double amsl_m;
};

struct preflight {
    const struct world *world;
    struct mission *mission;
    const struct route *route;
    struct vehicle_status vehicle;
    struct export_options options; /* the autopilot and the content follow from the vehicle */
    bool is_forced;
    /* Set by preflight_check_vehicle(): from the ground where it stands to the route's first point in the
     * air. */
    struct vec3 approach[3];
};

/* Whether it is known to stand there, as it must unless the upload is forced. */
bool preflight_is_near_start(const struct preflight *preflight);
bool preflight_check_disarmed(const struct preflight *preflight, struct fault *fault);
bool preflight_check_vehicle(struct preflight *preflight, struct fault *fault);
/* The fence that the vehicle keeps joins the mission's zones. */
bool preflight_check_fence(const struct preflight *preflight, const struct items *fence, struct fault *fault);
/* The items for this vehicle, where it stands. For ArduPilot the first is its home. */
bool preflight_itinerary(struct preflight *preflight, const struct watch *watch, struct itinerary *out,
                         struct fault *fault);
