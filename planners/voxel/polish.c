/* Local search on a course: drop marks, merge two into one, or move one. The random moves have a fixed seed.
 */
#include "planners/voxel/marks.h"

#include "models/base/memory.h"
#include "models/base/rng.h"

#define MARK_WORTH 0.02 /* a mark less is worth a way longer by this share of a cell */

enum { ROUNDS = 60, TRIES = 6, LONGEST_DROP = 100 };

struct polishing {
    const struct scene *scene;
    struct polish_aim aim;
    struct marks *course;
    struct rng rng;
};

static double leg_cost_m(const struct polishing *work, struct vec3 a, struct vec3 b)
{
    const struct vehicle *vehicle = &work->scene->mission.vehicle;
    double length_m = vec3_distance(a, b);
    return work->aim.quickest ? leg_duration_s(vehicle, a, b) * vehicle->speed_mps + 0.01 * length_m
                              : length_m;
}

/* Replaces the marks between two others by one point, or by none, if that is better and allowed. */
static bool try_splice(struct polishing *work, size_t first, size_t last, const struct vec3 *point)
{
    struct marks *course = work->course;
    const struct vehicle *vehicle = &work->scene->mission.vehicle;
    struct vec3 a = course->items[first].at, b = course->items[last].at, middle = point ? *point : a;
    size_t dropped = last - first - 1 - (point != NULL);
    double gain_m = (double)dropped * MARK_WORTH * scene_cell_m(work->scene) - leg_cost_m(work, a, middle) -
                    leg_cost_m(work, middle, b);
    for (size_t i = first; i < last; i++)
        gain_m += leg_cost_m(work, course->items[i].at, course->items[i + 1].at);
    if (gain_m <= 1e-9 && !(dropped && course->count > work->aim.most_marks))
        return false;
    struct vec2 heading = heading_into(course, first);
    if ((point && !leg_flyable(vehicle, &heading, a, middle)) || !leg_flyable(vehicle, &heading, middle, b) ||
        !flies_on(vehicle, course, heading, last) || (point && !scene_leg_clear(work->scene, middle, a)) ||
        !scene_leg_clear(work->scene, middle, b))
        return false;
    if (point)
        course->items[first + 1].at = middle;
    memmove(course->items + last - dropped, course->items + last,
            (course->count - last) * sizeof *course->items);
    course->count -= dropped;
    return true;
}

static struct vec3 jittered(struct polishing *work, struct vec3 point, double reach_m)
{
    double spread_m = reach_m * exp2(rng_uniform(&work->rng, -8, 0));
    point.x += spread_m * rng_uniform(&work->rng, -1, 1);
    point.y += spread_m * rng_uniform(&work->rng, -1, 1);
    point.z += rng_chance(&work->rng, 0.7) ? spread_m * rng_uniform(&work->rng, -1, 1) : 0;
    return point;
}

struct vec3 meeting_point(const struct mark *marks, size_t first, size_t last)
{
    struct vec3 a = marks[first].at, u = vec3_sub(marks[first + 1].at, a);
    struct vec3 v = vec3_sub(marks[last - 1].at, marks[last].at), normal = vec3_cross(u, v);
    double area = vec3_dot(normal, normal);
    double t = area > 0 ? vec3_dot(vec3_cross(vec3_sub(marks[last].at, a), v), normal) / area : 1;
    return vec3_add(a, vec3_scale(u, clamp(t, 0, 1e4)));
}

static void try_drops(struct polishing *work, size_t first)
{
    const struct marks *course = work->course;
    size_t stop = first + 1;
    while (!course->items[stop].is_stop && stop < first + LONGEST_DROP)
        stop++;
    for (size_t span = stop - first; span >= 2; span = span * 2 / 3)
        if (try_splice(work, first, first + span, NULL))
            return;
}

/* `span` legs become two. */
static void try_moves(struct polishing *work, size_t first, size_t span)
{
    const struct mark *marks = work->course->items;
    for (size_t i = first + 1; i < first + span; i++)
        if (marks[i].is_stop)
            return;
    size_t last = first + span;
    struct vec3 a = marks[first].at, b = marks[last].at;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        struct vec3 point = span > 2 && attempt % 2 == 0
                                ? meeting_point(marks, first, last)
                                : vec3_lerp(marks[first + 1].at, marks[last - 1].at, rng_unit(&work->rng));
        if (span == 2 && attempt % 2 == 0)
            point =
                vec3_lerp(point, vec3_lerp(a, b, rng_unit(&work->rng)), exp2(rng_uniform(&work->rng, -7, 0)));
        else if (attempt)
            point = jittered(work, point, vec3_distance(a, point) + vec3_distance(point, b));
        if (try_splice(work, first, last, &point) && span > 2)
            return;
    }
}

void polish(const struct scene *scene, struct polish_aim aim, struct marks *course)
{
    struct polishing work = {scene, aim, course, rng_seeded(1, 0)};
    /* It goes on longer while the marks are too many, but few enough that it may succeed. */
    for (int round = 0;
         round < (course->count > aim.most_marks && course->count < aim.most_marks + 20 + aim.most_marks / 10
                      ? 10 * ROUNDS
                      : ROUNDS);
         round++)
        for (size_t first = 0; first + 2 < course->count; first++) {
            if (watch_stopped(scene->watch))
                return;
            if (round % 8 == 0)
                try_drops(&work, first);
            for (size_t span = 4; span >= 2; span--)
                if (first + span < course->count)
                    try_moves(&work, first, span);
        }
}
