/* The genes of a route: its nodes, and the prices by which it and its children are improved. */
#pragma once

#include "planners/nsga2/nsga2.h"
#include "planners/terrain/airspace.h"

/* What each is worth, in metres of length. */
struct prices {
    double exposure;
    double height; /* for one metre above ground, over one metre flown */
    double waypoint, second;
};

struct track {
    int holders; /* counted on one thread only */
    struct prices prices;
    struct costs total;
    size_t count;
    struct node nodes[];
};

static inline void costs_add(struct costs *sum, const struct costs *costs, double times)
{
    sum->length_m += times * costs->length_m;
    sum->exposure += times * costs->exposure;
    sum->area_m2 += times * costs->area_m2;
    sum->duration_s += times * costs->duration_s;
}

/* With one holder, and its nodes still to be filled in. */
struct track *track_new(size_t count);
struct track *track_hold(struct track *track);
void track_release(void *track); /* NULL is ignored */

double track_mean_agl(const struct track *track);
/* Without radars, each waypoint counts as some length, since then a route is wanted that is short and simple.
 */
struct member track_member(const struct airspace *airspace, struct track *track);

/* Its measures are the track's estimates, and it is not yet verified. */
struct route track_to_route(const struct track *track);
struct path track_in_the_air(const struct track *track);
