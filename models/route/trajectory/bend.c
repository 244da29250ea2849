#include "models/route/trajectory/bend.h"

#include "models/base/memory.h"
#include "models/route/trajectory/snap.h"

#define LEG_SHARE 0.35      /* for each end, which leaves some of the leg for changing speed */
#define SHORTEST_HALF_S 0.5 /* where there is room; a slight bend would otherwise be a jolt */
#define SLOWING 0.15        /* the extra time that keeps a bend's speed below that at its ends */

enum { MOST_HALVINGS = 9 };

static double turn_of(const struct vec3 *waypoint)
{
    return vec3_distance(leg_direction(waypoint), leg_direction(waypoint - 1));
}

/* Shapes the pieces, and gives the bend its highest speed. speeds has one for each waypoint, as a multiple of
 * that at the ends, and sets the times between them. Returns the peaks at 1 m/s. */
static struct rates draw(const struct bend_setting *setting, const double *speeds, struct bend *bend)
{
    const struct vec3 *first = &setting->points[bend->first], *last = &setting->points[bend->last];
    size_t count = bend->piece_count = bend->last - bend->first + 2;
    struct kinematics *knots = NEW(struct kinematics, count + 1);
    double *durations_s = NEW(double, count);
    for (size_t i = 1; i < count; i++) {
        const struct vec3 *at = first + i - 1;
        double pace_spm = (1 + SLOWING * pow(turn_of(at), 2)) / speeds[i - 1];
        knots[i].position = vec3_sub(*at, *first);
        durations_s[i - 1] += pace_spm * (at == first ? bend->before_m : vec3_distance(at[-1], at[0]) / 2);
        durations_s[i] += pace_spm * (at == last ? bend->after_m : vec3_distance(at[0], at[1]) / 2);
    }
    struct vec3 in = leg_direction(first - 1), out = leg_direction(last);
    knots[0] = (struct kinematics){vec3_scale(in, -bend->before_m), in};
    knots[count] =
        (struct kinematics){vec3_add(knots[count - 1].position, vec3_scale(out, bend->after_m)), out};
    minimise_snap(knots, durations_s, count + 1);
    struct rates peaks = {0};
    bend->pieces = memory_resize(bend->pieces, count, sizeof *bend->pieces);
    for (size_t i = 0; i < count; i++) {
        bend->pieces[i] = piece_between(&knots[i], &knots[i + 1], durations_s[i]);
        bend->pieces[i].origin = vec3_add(bend->pieces[i].origin, *first);
        piece_raise_peaks(&bend->pieces[i], &peaks);
    }
    bend->speed_mps = rates_headroom(&peaks, &setting->limits);
    free(knots);
    free(durations_s);
    return peaks;
}

static bool fits(const struct bend *bend, const struct room *room)
{
    for (size_t i = 0; i < bend->piece_count; i++)
        if (!piece_fits(&bend->pieces[i], room))
            return false;
    return true;
}

/* The size from which neither acceleration nor jerk limits the speed of a bend that has these peaks at a
 * size of 1 m. */
static double widest_useful_m(struct rates unit, const struct rates *limits)
{
    double speed_mps =
        rates_headroom(&(struct rates){unit.speed_mps, unit.climb_mps, unit.descent_mps}, limits);
    double half_s = greater(speed_mps * unit.acceleration_mps2 / limits->acceleration_mps2,
                            sqrt(speed_mps * unit.jerk_mps3 / limits->jerk_mps3));
    return speed_mps * greater(half_s, SHORTEST_HALF_S);
}

struct bend bend_at(const struct bend_setting *setting, size_t waypoint)
{
    static const double even = 1;
    const struct vec3 *at = &setting->points[waypoint];
    struct bend bend = {waypoint, waypoint, 1, 1};
    double reach_m = lesser(widest_useful_m(draw(setting, &even, &bend), &setting->limits),
                            LEG_SHARE * lesser(vec3_distance(at[-1], at[0]), vec3_distance(at[0], at[1])));
    for (int halvings = 0; halvings <= MOST_HALVINGS; halvings++, reach_m /= 2) {
        bend.before_m = bend.after_m = reach_m;
        draw(setting, &even, &bend);
        if (fits(&bend, &setting->room))
            return bend;
    }
    free(bend.pieces);
    return (struct bend){waypoint, waypoint};
}

double bend_gap_m(const struct vec3 *points, const struct bend *bend, const struct bend *next)
{
    return vec3_distance(points[bend->last], points[next->first]) - bend->after_m - next->before_m;
}

static double duration_s(const struct vec3 *points, const struct bend *run, size_t count)
{
    double sum_s = 0;
    for (const struct bend *bend = run; bend < run + count; bend++) {
        for (size_t i = 0; i < bend->piece_count; i++)
            sum_s += bend->pieces[i].duration_s / bend->speed_mps;
        if (bend > run)
            sum_s += 2 * bend_gap_m(points, bend - 1, bend) / (bend[-1].speed_mps + bend->speed_mps);
    }
    return sum_s;
}

/* As if the waypoints lay on circles. The speed rises from both ends by a share of the acceleration. */
static void guess_speeds(const struct bend_setting *setting, const struct bend *bend, double ends_mps,
                         double share, double *speeds)
{
    const struct vec3 *at = &setting->points[bend->first];
    size_t last = bend->last - bend->first;
    double gain = 2 * share * setting->limits.acceleration_mps2 / (ends_mps * ends_mps);
    speeds[0] = speeds[last] = 1;
    for (size_t i = 1; i < last; i++) {
        double in_m = vec3_distance(at[i - 1], at[i]), rise = leg_direction(at + i).z;
        double curvature = 2 * turn_of(at + i) / (in_m + vec3_distance(at[i], at[i + 1]));
        struct rates unit = {1, rise, -rise, curvature / (1 - share), curvature * curvature / (1 - share)};
        speeds[i] = lesser(rates_headroom(&unit, &setting->limits) / ends_mps,
                           sqrt(speeds[i - 1] * speeds[i - 1] + gain * in_m));
    }
    for (size_t i = last; i-- > 1;)
        speeds[i] =
            lesser(speeds[i], sqrt(speeds[i + 1] * speeds[i + 1] + gain * vec3_distance(at[i], at[i + 1])));
}

/* Returns the time that the bend takes. Its ends are no faster than its neighbours allow. */
static double draw_graded(const struct bend_setting *setting, double ends_mps, double share,
                          struct bend *bend)
{
    double *speeds = NEW(double, bend->last - bend->first + 1);
    guess_speeds(setting, bend, ends_mps, share, speeds);
    draw(setting, speeds, bend);
    free(speeds);
    bend->speed_mps = lesser(bend->speed_mps, ends_mps);
    return duration_s(setting->points, bend, 1);
}

bool bend_over(const struct bend_setting *setting, const struct bend *run, size_t count, struct bend *whole)
{
    static const double shares[] = {0.05, 0.15, 0.4};
    const struct bend *last = &run[count - 1];
    double ends_mps = lesser(run->speed_mps, last->speed_mps);
    double best_s = duration_s(setting->points, run, count), best_share = 0;
    *whole = (struct bend){run->first, last->last, run->before_m, last->after_m};
    for (size_t i = 0; i < COUNT(shares); i++) {
        double taken_s = draw_graded(setting, ends_mps, shares[i], whole);
        if (taken_s < best_s) {
            best_s = taken_s;
            best_share = shares[i];
        }
    }
    if (best_share > 0) {
        draw_graded(setting, ends_mps, best_share, whole);
        if (fits(whole, &setting->room))
            return true;
    }
    free(whole->pieces);
    return false;
}
