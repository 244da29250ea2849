/* A first route, or the reason that there is none. */
#pragma once

#include "planners/terrain/trace.h"

/* The route keeps every rule but the limits on the whole. guidance may be NULL. A failure names the limits in
 * conflict, and the place. */
bool find_first_route(const struct airspace *airspace, const struct guide_choice *guidance,
                      const struct watch *watch, struct nodes *out, struct fault *fault);

/* Fails if even straight lines between the stops pass max_length, max_duration or max_waypoints. */
bool totals_can_hold(const struct airspace *airspace, struct fault *fault);
/* Always fails, saying what the best route found still breaks. */
bool explain_best_route(const struct airspace *airspace, const struct track *best, const struct watch *watch,
                        struct fault *fault);
