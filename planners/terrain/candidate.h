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

struct candidate {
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
struct candidate *candidate_new(size_t count);
struct candidate *candidate_hold(struct candidate *candidate);
void candidate_release(void *candidate); /* NULL is ignored */

double candidate_mean_agl(const struct candidate *candidate);
/* Without radars, each waypoint counts as some length, since then a route is wanted that is short and simple.
 */
struct member candidate_member(const struct airspace *airspace, struct candidate *candidate);

/* Its measures are the candidate's estimates, and it is not yet verified. */
struct route candidate_to_route(const struct candidate *candidate);
struct path candidate_in_the_air(const struct candidate *candidate);
