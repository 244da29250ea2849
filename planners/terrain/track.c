#include "planners/terrain/track.h"

#include "models/base/memory.h"

struct track *track_new(size_t count)
{
    struct track *track = memory_resize(NULL, 1, sizeof *track + count * sizeof *track->nodes);
    *track = (struct track){.holders = 1, .count = count};
    return track;
}

struct track *track_hold(struct track *track)
{
    track->holders++;
    return track;
}

void track_release(void *track)
{
    if (track && --((struct track *)track)->holders == 0)
        free(track);
}

double track_mean_agl(const struct track *track)
{
    return track->total.area_m2 / greater(track->total.length_m, 1e-9);
}

struct member track_member(const struct airspace *airspace, struct track *track)
{
    double each_m = airspace->mission->radar_count ? 0 : airspace->waypoint_worth_m;
    return (struct member){.genes = track,
                           .objectives = {track->total.length_m + each_m * (double)track->count,
                                          track->total.exposure, track_mean_agl(track)},
                           .violation = overrun_sum(airspace_overrun(airspace, &track->total, track->count))};
}

struct route track_to_route(const struct track *track)
{
    struct route route = {track->nodes[0].at, .length_m = track->total.length_m,
                          .exposure = track->total.exposure, .mean_agl_m = track_mean_agl(track)};
    for (size_t i = 1; i < track->count; i++)
        route_add(&route, leg_between(&track->nodes[i - 1], &track->nodes[i]));
    return route;
}

struct path track_in_the_air(const struct track *track)
{
    struct path path = {0};
    for (size_t i = 0; i < track->count; i++)
        if (track->nodes[i].kind != NODE_LOW_STOP)
            PUSH(&path, track->nodes[i].at);
    return path;
}
