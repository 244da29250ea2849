/* The autopilots that Sortie writes missions for, as one table. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum autopilot { AUTOPILOT_OTHER, AUTOPILOT_PX4, AUTOPILOT_ARDUPILOT, AUTOPILOT_DJI };

/* With the autopilot's default parameters, on a multicopter. */
struct autopilot_traits {
    const char *name, *title;
    int code; /* MAV_AUTOPILOT */
    size_t max_items, max_fence_items;
    double acceptance_radius_m, return_height_m;
    double indoor_tolerance_m; /* the room that it needs on a voxel map */
};

const struct autopilot_traits *autopilot_traits(enum autopilot autopilot);
enum autopilot autopilot_of_code(int code);
enum autopilot autopilot_named(const char *name, enum autopilot otherwise); /* name may be NULL */

bool vehicle_type_has_wings(int type); /* MAV_TYPE: a fixed wing, or a VTOL, which cruises as one */
