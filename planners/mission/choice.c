#include "planners/mission/choice.h"

#include "models/base/memory.h"
#include "planners/nsga2/hypervolume.h"

/* Reported values that are closer than this count as equal, so that they still differ once printed. */
#define SAME_VALUE 1e-9

double waypoint_worth_m(const struct mission *mission)
{
    return clamp(mission_direct_m(mission) / 2000, 0.05, 3);
}

static bool is_as_good(const struct route *a, const struct route *b)
{
    return a->length_m <= b->length_m * (1 + SAME_VALUE) && a->exposure <= b->exposure * (1 + SAME_VALUE) &&
           a->mean_agl_m <= b->mean_agl_m + SAME_VALUE * fabs(b->mean_agl_m);
}

static int by_length(const void *first, const void *second)
{
    const struct route *a = first, *b = second;
    if (a->length_m != b->length_m)
        return a->length_m < b->length_m ? -1 : 1;
    return (a->exposure > b->exposure) - (a->exposure < b->exposure);
}

void keep_pareto_set(struct route *routes, size_t count, struct routes *out)
{
    for (struct route *route = routes; route < routes + count; route++) {
        bool belongs = route->valid;
        for (size_t i = 0; belongs && i < out->count; i++)
            belongs = !is_as_good(&out->items[i], route);
        if (!belongs) {
            route_clear(route);
            continue;
        }
        for (size_t i = out->count; i-- > 0;) {
            if (is_as_good(route, &out->items[i])) {
                route_clear(&out->items[i]);
                out->items[i] = out->items[--out->count];
            }
        }
        PUSH(out, *route);
    }
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, by_length);
}

size_t recommend(const struct mission *mission, const struct routes *routes)
{
    struct vec3 points[MOST_ROUTES];
    double gains[MOST_ROUTES], least_m = INFINITY;
    size_t best = 0;
    for (size_t i = 0; i < routes->count; i++) {
        const struct route *route = &routes->items[i];
        double length_m = route->length_m + waypoint_worth_m(mission) * (double)route_waypoint_count(route);
        points[i] = (struct vec3){route->length_m, route->exposure, route->mean_agl_m};
        best = length_m < least_m ? i : best;
        least_m = lesser(length_m, least_m);
    }
    if (mission->radar_count)
        hypervolume_pick(points, routes->count, hypervolume_reference(points, routes->count), 1, &best,
                         gains);
    return best;
}
