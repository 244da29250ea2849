#include "planners/trajectory/bend.h"

#include "planners/trajectory/snap.h"

#define LEG_SHARE 0.35      /* for each end, which leaves some of the leg for changing speed */
#define SHORTEST_HALF_S 0.5 /* where there is room; a slight bend would otherwise be a jolt */
#define SLOWING 0.15        /* the extra time that keeps a bend's speed below that at its ends */

enum { MOST_HALVINGS = 9 };

static double time_stretch(const struct vec3 *waypoint)
{
    struct vec3 turn = vec3_sub(leg_direction(waypoint), leg_direction(waypoint - 1));
    return 1 + SLOWING * vec3_dot(turn, turn);
}

size_t bend_pieces(const struct vec3 *points, const struct bend *bend,
                   struct piece pieces[BEND_MOST_WAYPOINTS + 1])
{
    if (bend->before_m == 0)
        return 0;
    const struct vec3 *first = &points[bend->first], *last = &points[bend->last];
    size_t count = bend->last - bend->first + 2;
    struct kinematics knots[BEND_MOST_WAYPOINTS + 2] = {0};
    double durations_s[BEND_MOST_WAYPOINTS + 1] = {bend->before_m * time_stretch(first)};
    for (size_t i = 1; i < count; i++) {
        const struct vec3 *at = first + i - 1;
        knots[i].position = vec3_sub(*at, *first);
        durations_s[i] = at == last
                             ? bend->after_m * time_stretch(at)
                             : vec3_distance(at[0], at[1]) * (time_stretch(at) + time_stretch(at + 1)) / 2;
    }
    knots[0].velocity = leg_direction(first - 1);
    knots[0].position = vec3_scale(knots[0].velocity, -bend->before_m);
    knots[count].velocity = leg_direction(last);
    knots[count].position =
        vec3_add(knots[count - 1].position, vec3_scale(knots[count].velocity, bend->after_m));
    minimise_snap(knots, durations_s, count + 1);
    for (size_t i = 0; i < count; i++) {
        pieces[i] = piece_between(&knots[i], &knots[i + 1], durations_s[i]);
        pieces[i].origin = vec3_add(pieces[i].origin, *first);
    }
    return count;
}

struct shape {
    struct piece pieces[BEND_MOST_WAYPOINTS + 1];
    size_t count;
    struct rates peaks;
};

/* Also gives the bend its duration and its highest speed. */
static void draw(const struct legs *legs, struct bend *bend, struct shape *shape)
{
    shape->count = bend_pieces(legs->points, bend, shape->pieces);
    shape->peaks = (struct rates){0};
    bend->unit_duration_s = 0;
    for (size_t i = 0; i < shape->count; i++) {
        piece_raise_peaks(&shape->pieces[i], &shape->peaks);
        bend->unit_duration_s += shape->pieces[i].duration_s;
    }
    bend->speed_mps = rates_headroom(&shape->peaks, &legs->limits);
}

static bool shape_fits(const struct shape *shape, const struct room *room)
{
    for (size_t i = 0; i < shape->count; i++)
        if (!piece_fits(&shape->pieces[i], room))
            return false;
    return true;
}

/* The size from which acceleration no longer limits a bend's speed. */
static double widest_useful_m(const struct legs *legs, size_t waypoint)
{
    struct shape shape;
    draw(legs, &(struct bend){waypoint, waypoint, 1, 1}, &shape);
    double per_metre = shape.peaks.acceleration_mps2;
    shape.peaks.acceleration_mps2 = 0;
    double speed_mps = rates_headroom(&shape.peaks, &legs->limits);
    return speed_mps * greater(speed_mps * per_metre / legs->limits.acceleration_mps2, SHORTEST_HALF_S);
}

struct bend bend_at(const struct legs *legs, size_t waypoint)
{
    const struct vec3 *at = &legs->points[waypoint];
    double shorter_leg_m = lesser(vec3_distance(at[-1], at[0]), vec3_distance(at[0], at[1]));
    double reach_m = lesser(widest_useful_m(legs, waypoint), LEG_SHARE * shorter_leg_m);
    for (int halvings = 0; halvings <= MOST_HALVINGS; halvings++, reach_m /= 2) {
        struct bend bend = {waypoint, waypoint, reach_m, reach_m};
        struct shape shape;
        draw(legs, &bend, &shape);
        if (shape_fits(&shape, &legs->room))
            return bend;
    }
    return (struct bend){waypoint, waypoint};
}

double bend_gap_m(const struct vec3 *points, const struct bend *bend, const struct bend *next)
{
    return vec3_distance(points[bend->last], points[next->first]) - bend->after_m - next->before_m;
}

bool bend_absorb(const struct legs *legs, struct bend *bend, const struct bend *next)
{
    double gap_m = bend_gap_m(legs->points, bend, next);
    if (bend->before_m == 0 || next->before_m == 0 || next->last - bend->first >= BEND_MOST_WAYPOINTS ||
        gap_m > bend->after_m + next->before_m)
        return false;
    double apart_s = bend->unit_duration_s / bend->speed_mps + next->unit_duration_s / next->speed_mps +
                     2 * gap_m / (bend->speed_mps + next->speed_mps);
    struct bend both = {bend->first, next->last, bend->before_m, next->after_m};
    struct shape shape;
    draw(legs, &both, &shape);
    if (!(both.unit_duration_s / both.speed_mps < apart_s) || !shape_fits(&shape, &legs->room))
        return false;
    *bend = both;
    return true;
}
