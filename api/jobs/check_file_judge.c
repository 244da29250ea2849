#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "api/jobs/check_file_flown.h"
#include "models/base/memory.h"

enum { CHORDS_MAX = 64 };

struct judge judge_open(const struct world *world, const struct mission *mission, const struct watch *watch)
{
    struct judge judge = {world, mission, *mission, watch};
    struct mission *piece = &judge.mission;
    piece->stop_count = 0;
    piece->limits.max_length_m = piece->limits.max_duration_s = INFINITY;
    piece->limits.max_waypoints = SIZE_MAX;
    piece->radars = NEW(struct radar, mission->radar_count);
    for (size_t i = 0; i < mission->radar_count; i++) {
        piece->radars[i] = mission->radars[i];
        piece->radars[i].outer_radius_m = 0;
    }
    return judge;
}

bool judge_close(struct judge *judge, struct fault *fault)
{
    free(judge->mission.radars);
    free(judge->found.items);
    if (judge->has_failed)
        *fault = judge->fault;
    return !judge->has_failed;
}

static bool verify(struct judge *judge, const struct mission *mission, struct route *route)
{
    judge->found.count = 0;
    judge->has_failed = judge->has_failed || !route_verify(judge->world, mission, route, judge->watch,
                                                           &judge->found, &judge->fault);
    return !judge->has_failed && route->valid;
}

bool judge_piece(struct judge *judge, const struct vec3 *points, size_t count)
{
    return verify(judge, &judge->mission, &(struct route){.waypoints = {(struct vec3 *)points, count}});
}

/* The place distance_m along the path from a point, forwards or backwards, but not past the next corner. */
static struct vec3 along_path(const struct flown *flown, size_t point, int step, double distance_m)
{
    const struct vec3 *points = flown->path.items;
    for (;; point += step) {
        double leg_m = vec3_distance(points[point], points[point + step]);
        if (leg_m > distance_m)
            return vec3_lerp(points[point], points[point + step], distance_m / leg_m);
        if (!flown->points.items[point + step].is_between)
            return points[point + step];
        distance_m -= leg_m;
    }
}

static bool is_height_rule(const struct violation *violation)
{
    return strcmp(violation->rule, "min_agl") == 0 || strcmp(violation->rule, "max_agl") == 0;
}

/* So near each other that what the vehicle must keep clear of cannot lie between two. */
static double chord_spacing_m(const struct judge *judge)
{
    const struct world *world = judge->world;
    if (world->terrain) {
        double cell_m = lesser(world->terrain->cell_m.x, world->terrain->cell_m.y);
        return lesser(greater(judge->mission.limits.margin_m / 2, 0.25), cell_m / 2);
    }
    struct vec3 side_m = world->voxels->resolution;
    return greater(judge->mission.vehicle.radius_m / 2, lesser(lesser(side_m.x, side_m.y), side_m.z) / 8);
}

/* The vehicle passes somewhere in the triangle that the cut takes off the corner. One zigzag sweeps it. */
bool judge_cut(struct judge *judge, const struct flown *flown, size_t point, double cut_m)
{
    struct vec3 zigzag[2 * CHORDS_MAX];
    size_t chords = (size_t)clamp(ceil(cut_m / chord_spacing_m(judge)), 2, CHORDS_MAX);
    for (size_t i = 0; i < 2 * chords; i++) {
        size_t chord = i / 2;
        double distance_m = cut_m * (double)(chords - chord) / (double)chords;
        zigzag[i] = along_path(flown, point, (i + chord) % 2 ? 1 : -1, distance_m);
    }
    struct mission any_shape = judge->mission;
    any_shape.vehicle.max_turn_deg = 180;
    any_shape.vehicle.max_climb_deg = any_shape.vehicle.max_descent_deg = 90;
    any_shape.vehicle.min_leg_m = 0;
    verify(judge, &any_shape, &(struct route){.waypoints = {zigzag, 2 * chords}});

    const struct flown_point *here = &flown->points.items[point];
    size_t kept = 0;
    for (size_t i = 0; i < judge->found.count; i++)
        if (!(here[0].follows_ground && here[1].follows_ground && is_height_rule(&judge->found.items[i])))
            judge->found.items[kept++] = judge->found.items[i];
    judge->found.count = kept;
    return kept == 0 && !judge->has_failed;
}

static bool is_within_heights(const struct judge *judge, struct vec3 point)
{
    double agl_m = point.z - ground_below(judge->world, point);
    const struct limits *limits = &judge->mission.limits;
    return agl_m >= limits->min_agl_m - VERIFY_SLACK && agl_m <= limits->max_agl_m + VERIFY_SLACK;
}

static bool is_stop_on_the_way(const struct flown *flown, size_t leg)
{
    return flown->points.items[leg + 1].touches_ground && leg > 0 && leg + 2 < flown->path.count;
}

/* Whether a violation comes only from the way in which the path stands for the flight. */
static bool is_artefact(const struct judge *judge, const struct flown *flown,
                        const struct violation *violation)
{
    const struct flown_point *ends = flown->points.items + violation->leg;
    const struct vec3 *points = flown->path.items + violation->leg;
    if (is_stop_on_the_way(flown, violation->leg)) /* It is judged alone, as the exempt leg that it is. */
        return strcmp(violation->rule, "max_length") != 0 && strcmp(violation->rule, "max_duration") != 0 &&
               strcmp(violation->rule, "max_waypoints") != 0;
    if (strcmp(violation->rule, "min_leg") == 0)
        return ends[0].is_between || ends[1].is_between;
    return ends[1].follows_ground && is_height_rule(violation) && is_within_heights(judge, points[0]) &&
           is_within_heights(judge, points[1]);
}

static void judge_path(struct judge *judge, const struct flown *flown, struct route *route,
                       struct violations *found)
{
    struct mission whole = *judge->whole;
    whole.stop_count = 0;
    for (size_t i = 0; i < flown->path.count && whole.limits.max_waypoints < SIZE_MAX; i++)
        whole.limits.max_waypoints += flown->points.items[i].is_between;
    verify(judge, &whole, route);
    for (size_t i = 0; i < judge->found.count; i++)
        if (!is_artefact(judge, flown, &judge->found.items[i]))
            PUSH(found, judge->found.items[i]);
}

/* Takes over the worst of each kind that the last piece broke. Returns the first one taken, or NULL. */
static const struct violation *adopt(const struct judge *judge, size_t leg, struct violations *found)
{
    size_t first = found->count;
    for (size_t i = 0; i < judge->found.count; i++) {
        struct violation violation = judge->found.items[i];
        violation.leg = leg;
        size_t k = first;
        while (k < found->count && (found->items[k].index != violation.index ||
                                    strcmp(found->items[k].rule, violation.rule) != 0))
            k++;
        if (k == found->count)
            PUSH(found, violation);
        else if (violation.amount > found->items[k].amount)
            found->items[k] = violation;
    }
    return found->count > first ? &found->items[first] : NULL;
}

static void judge_corners(struct judge *judge, const struct flown *flown, struct violations *found,
                          struct bytes *notes)
{
    bool *is_broken = NEW(bool, flown->path.count);
    for (size_t i = 0; i < found->count; i++)
        is_broken[found->items[i].leg] = true;
    for (size_t i = 1; i + 1 < flown->path.count && !judge->has_failed; i++) {
        const struct flown_point *point = &flown->points.items[i];
        if (!(point->cut_m > 0) || point[0].touches_ground || point[1].touches_ground || is_broken[i - 1] ||
            is_broken[i] || judge_cut(judge, flown, i, point->cut_m))
            continue;
        size_t first = found->count;
        if (!adopt(judge, i, found))
            continue;
        for (size_t k = first; k < found->count; k++)
            found->items[k].from_m = found->items[k].to_m = 0; /* The cut begins at the leg's start. */
        char words[80];
        violation_in_words(&found->items[first], words, sizeof words);
        if (notes)
            notes_add(notes, "The vehicle may turn %g m before item %d, and that cut breaks %s.",
                      point->cut_m, point->item, words);
    }
    free(is_broken);
}

void judge_flown(struct judge *judge, const struct flown *flown, struct route *route,
                 struct violations *found, struct bytes *notes)
{
    const struct path *path = &flown->path;
    free(route->waypoints.items);
    route->waypoints =
        (struct path){memory_copy(path->items, path->count, sizeof *path->items), path->count, path->count};
    judge_path(judge, flown, route, found);
    for (size_t leg = 0; leg + 1 < path->count; leg++)
        if (is_stop_on_the_way(flown, leg) && !judge_piece(judge, path->items + leg, 2))
            adopt(judge, leg, found);
    judge_corners(judge, flown, found, notes);
    for (size_t i = 0; notes && i < flown->side_paths.count; i++) {
        const struct side_path *side = &flown->side_paths.items[i];
        const struct vec3 *points = side->points;
        judge_piece(judge, points, vec3_distance(points[1], points[2]) > 0 ? 3 : 2);
        const struct violation *first = adopt(judge, (size_t)lesser(side->leg, path->count - 2), found);
        char words[80];
        if (first) {
            violation_in_words(first, words, sizeof words);
            notes_add(notes, "%s breaks %s.", side->name, words);
        }
    }
    route->valid = found->count == 0;
}

void violation_in_words(const struct violation *violation, char *words, size_t size)
{
    if (violation->is_at_zone && strcmp(violation->rule, "zone") != 0)
        snprintf(words, size, "the %s at zone %d", violation->rule, violation->index);
    else if (violation->index >= 0)
        snprintf(words, size, "%s %d", violation->rule, violation->index);
    else
        snprintf(words, size, "the rule %s by %.3g", violation->rule, violation->amount);
}
