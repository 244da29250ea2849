/* Where an itinerary's items lie on a map, for check_file_trace.c. */
#pragma once

#include "api/jobs/check_file_flown.h"

struct placing {
    const struct world *world;
    struct itinerary *itinerary;
    struct fault *fault;
    struct vec3 home; /* NAN in what is not known */
};

/* Sets home, which fails only once something needs it. */
void placing_find_home(struct placing *placing, const struct flying_habits *habits);
bool placing_needs_home(const struct placing *placing, const struct item *item);

/* In a MAVLink mission, no place, or 0 and 0, means where the vehicle is. */
bool item_has_place(const struct item *item);
/* These fail outside the map, and where a height needs ground that is not known. */
bool placing_xy(const struct placing *placing, const struct item *item, struct vec3 *point);
bool placing_z(const struct placing *placing, const struct item *item, struct vec3 *point);
bool placing_ground(const struct placing *placing, const struct item *item, struct vec3 *point);
