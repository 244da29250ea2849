/* A pass walks along the path and always cuts to the farthest point that it can see. That point is seldom a
 * waypoint, so it slides along its leg by bisection. A pass back the other way then slides each corner onto
 * the obstacle from the other side. */
#include "planners/voxel/shorten.h"

#include "models/base/memory.h"

#define SAME_POINT_M 1e-9
#define PRECISION_SHARE 0.02 /* of the length, at which bisection ends; never more than a cell */

void add_turning_points(const struct grid *grid, const struct cell_path *cells, struct path *path)
{
    const struct cell *at = cells->items;
    for (size_t i = 0; i < cells->count; i++)
        if (i == 0 || i + 1 == cells->count ||
            !cell_equal(cell_sub(at[i], at[i - 1]), cell_sub(at[i + 1], at[i])))
            PUSH(path, grid_centre(grid, at[i]));
}

static void drop_repeats(struct path *path)
{
    struct vec3 end = path->items[path->count - 1];
    size_t kept = 1;
    for (size_t i = 1; i + 1 < path->count; i++)
        if (vec3_distance(path->items[i], path->items[kept - 1]) > SAME_POINT_M &&
            vec3_distance(path->items[i], end) > SAME_POINT_M)
            path->items[kept++] = path->items[i];
    path->items[kept] = end;
    path->count = kept + 1;
}

/* The waypoint `seen` is in sight. Sight comes and goes along a path, so a few beyond a hidden one are tried.
 */
static size_t farthest_waypoint(const struct scene *scene, const struct path *path, struct vec3 from,
                                size_t seen)
{
    size_t last = path->count - 1;
    if (seen == last || scene_leg_clear(scene, from, path->items[last]))
        return last;
    size_t hidden = last;
    for (size_t base = seen, stride = 1; base + stride < last && stride <= 4 * (seen - base) + 4; stride *= 2)
        if (scene_leg_clear(scene, from, path->items[base + stride]))
            seen = base + stride, hidden = last;
        else if (hidden == last)
            hidden = base + stride;
    while (hidden - seen > 1) {
        size_t middle = (seen + hidden) / 2;
        *(scene_leg_clear(scene, from, path->items[middle]) ? &seen : &hidden) = middle;
    }
    return seen;
}

static struct vec3 farthest_point(const struct scene *scene, struct vec3 from, struct vec3 seen,
                                  struct vec3 hidden, double precision_m)
{
    for (double left_m = vec3_distance(seen, hidden); left_m > precision_m; left_m /= 2) {
        struct vec3 middle = vec3_lerp(seen, hidden, 0.5);
        *(scene_leg_clear(scene, from, middle) ? &seen : &hidden) = middle;
    }
    return seen;
}

/* In place, and leaves the path reversed. */
static void pull_tight(const struct scene *scene, struct path *path, double precision_m)
{
    struct vec3 *points = path->items;
    size_t kept = 1;
    for (size_t next = 1; next < path->count; next++, kept++) {
        if (watch_cancelled(scene->watch))
            return;
        next = farthest_waypoint(scene, path, points[kept - 1], next);
        points[kept] = next + 1 < path->count ? farthest_point(scene, points[kept - 1], points[next],
                                                               points[next + 1], precision_m)
                                              : points[next];
    }
    path->count = kept;
    REVERSE(path);
}

/* Each corner moves toward the straight line between its neighbours, one axis at a time, since it is most
 * often held by an edge that runs along one of them. */
static void slide_corners(const struct scene *scene, struct path *path, double precision_m)
{
    static const struct vec3 axes[3] = {{0, 0, 1}, {0, 1, 0}, {1, 0, 0}};
    for (size_t i = 1; i + 1 < path->count && !watch_cancelled(scene->watch); i++)
        for (size_t k = 0; k < COUNT(axes); k++) {
            struct vec3 a = path->items[i - 1], corner = path->items[i], b = path->items[i + 1];
            double a_along_m = vec3_dot(vec3_sub(a, corner), axes[k]),
                   b_along_m = vec3_dot(vec3_sub(b, corner), axes[k]);
            double a_aside_m = vec3_length(vec3_cross(vec3_sub(a, corner), axes[k]));
            double b_aside_m = vec3_length(vec3_cross(vec3_sub(b, corner), axes[k]));
            double shift_m =
                a_along_m + (b_along_m - a_along_m) * a_aside_m / (a_aside_m + b_aside_m + SAME_POINT_M);
            for (int tries = 0; tries < 2 && fabs(shift_m) > precision_m; tries++, shift_m /= 3) {
                struct vec3 moved = vec3_add(corner, vec3_scale(axes[k], shift_m));
                if (scene_leg_clear(scene, moved, a) && scene_leg_clear(scene, moved, b)) {
                    path->items[i] = moved;
                    break;
                }
            }
        }
}

void shorten(const struct scene *scene, bool thorough, struct path *path)
{
    drop_repeats(path);
    double cell_m = scene_cell_m(scene);
    double precision_m = clamp(PRECISION_SHARE * path_length_m(path), cell_m / 8, cell_m);
    pull_tight(scene, path, precision_m);
    pull_tight(scene, path, precision_m);
    for (int pass = 0; thorough && pass < 2; pass++) {
        slide_corners(scene, path, precision_m / 16);
        pull_tight(scene, path, precision_m / 4);
    }
    drop_repeats(path);
}
