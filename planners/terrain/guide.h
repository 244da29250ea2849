/* A coarse picture of the land along each stage of a mission, and cheapest paths over it. They only guide:
 * what is too small for the picture, they miss. */
#pragma once

#include "planners/terrain/track.h"

struct guide;
struct guide_choice;

/* Of about this many points. NULL if the watch stops it. The airspace must outlive it. */
struct guide *guide_new(const struct airspace *airspace, size_t points, const struct watch *watch);
void guide_free(struct guide *guide);

/* The way from everywhere to the end of each stage, at some prices. With an rng it is varied at random, and
 * known only near the way from the start. */
struct guide_choice *guide_solve(const struct guide *guide, struct prices prices, struct rng *rng);
void guidance_free(struct guide_choice *guidance);

/* Never less than the distance. It includes the detour of an aircraft that is too low to climb what lies
 * ahead. */
double guidance_price(const struct guide_choice *guidance, size_t stage, struct vec2 place, double highest_z);
/* A place on the way, at least this far ahead unless it is the stage's end. */
struct vec2 guidance_aim(const struct guide_choice *guidance, size_t stage, struct vec2 place,
                         double ahead_m);
