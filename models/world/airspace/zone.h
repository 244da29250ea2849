/* Volumes that a route keeps out of, or inside. With several keep-in zones it stays inside all of them. */
#pragma once

#include "models/world/world.h"

struct ring { /* the first corner is not repeated */
    struct vec2 *corners;
    size_t count;
    bool is_hole; /* in the last ring before it that is not */
};

enum height_reference { HEIGHT_NONE, HEIGHT_Z, HEIGHT_AGL };

struct zone_height {
    enum height_reference reference;
    double height_m;
};

struct outline;

struct zone {
    char *name; /* UTF-8, or NULL */
    bool keep_in;
    struct zone_height floor, ceiling;
    struct ring *rings; /* none for a circle */
    size_t ring_count;
    struct vec2 centre;
    double radius_m;
    struct vec2 low, high;   /* the box around it, from zone_finish() */
    struct outline *outline; /* from zone_finish() */
};

/* Call once the shape is set. Refuses a ring that crosses itself, and a hole that leaves its shell. */
bool zone_finish(struct zone *zone, struct fault *fault);
/* Finishes a polygon that zone_finish() refused, on the safe side: a zone to keep out of grows to all that
 * its edges enclose, and one to keep in shrinks to what is surely inside. Each ring needs a corner. */
bool zone_repair(struct zone *zone, struct fault *fault);
void zone_clear(struct zone *zone);

struct zone_label {
    char text[128];
};

/* What follows the word "zone" in a message: its name in quotes and on one line, or its number, counting
 * from 1. index is its place among the mission's zones. Use it as in printf("zone %s", zone_label(zone,
 * i).text). */
struct zone_label zone_label(const struct zone *zone, size_t index);

/* From the point to the zone's outline, seen from above: negative inside. */
double zone_distance(const struct zone *zone, struct vec2 point);

/* The first and last fraction of a leg at which it breaks a zone. */
struct zone_breach {
    double from, to;
};

/* Exact. The leg keeps sideways_m from the zone's sides and vertical_m from its floor and ceiling.
 * breach may be NULL. */
bool zone_leg_clear(const struct zone *zone, const struct world *world, struct vec3 a, struct vec3 b,
                    double sideways_m, double vertical_m, struct zone_breach *breach);
