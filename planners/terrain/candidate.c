#include "planners/terrain/candidate.h"

#include "models/base/memory.h"

struct candidate *candidate_new(size_t count)
{
    struct candidate *candidate =
        memory_resize(NULL, 1, sizeof *candidate + count * sizeof *candidate->nodes);
    *candidate = (struct candidate){.holders = 1, .count = count};
    return candidate;
}

struct candidate *candidate_hold(struct candidate *candidate)
{
    candidate->holders++;
    return candidate;
}

void candidate_release(void *candidate)
{
    if (candidate && --((struct candidate *)candidate)->holders == 0)
        free(candidate);
}

double candidate_mean_agl(const struct candidate *candidate)
{
    return candidate->total.area_m2 / greater(candidate->total.length_m, 1e-9);
}

struct member candidate_member(const struct airspace *airspace, struct candidate *candidate)
{
    double each_m = airspace->mission->radar_count ? 0 : airspace->waypoint_worth_m;
    return (struct member){.genes = candidate,
                           .objectives = {candidate->total.length_m + each_m * (double)candidate->count,
                                          candidate->total.exposure, candidate_mean_agl(candidate)},
                           .violation =
                               overrun_sum(airspace_overrun(airspace, &candidate->total, candidate->count))};
}

struct route candidate_to_route(const struct candidate *candidate)
{
    struct route route = {candidate->nodes[0].at, .length_m = candidate->total.length_m,
                          .exposure = candidate->total.exposure, .mean_agl_m = candidate_mean_agl(candidate)};
    for (size_t i = 1; i < candidate->count; i++)
        route_add(&route, leg_between(&candidate->nodes[i - 1], &candidate->nodes[i]));
    return route;
}

struct path candidate_in_the_air(const struct candidate *candidate)
{
    struct path path = {0};
    for (size_t i = 0; i < candidate->count; i++)
        if (candidate->nodes[i].kind != NODE_LOW_STOP)
            PUSH(&path, candidate->nodes[i].at);
    return path;
}
