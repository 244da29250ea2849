/* Bends are shaped first. A pass each way then lowers their speeds to what the straight stretches between
 * them can reach. */
#include "planners/trajectory/trajectory.h"

#include "models/base/memory.h"
#include "planners/trajectory/bend.h"

#define SAME_POINT_M 1e-7
#define RAMP_PEAK 1.875 /* the greatest acceleration of a least-snap change of speed, over its mean */
#define GENTLE_RAMP_S 1.0
#define WORTHWHILE_GAIN 1.05

struct builder {
    const struct trajectory_plan *plan;
    struct path points; /* the waypoints without repeats */
    size_t *sources;    /* the first waypoint that each stands for, and then their count */
    struct {
        struct bend *items;
        size_t count, capacity;
    } bends; /* the two ends are stops */
    struct trajectory *out;
};

static void drop_repeats(struct builder *builder)
{
    const struct path *given = builder->plan->waypoints;
    struct path *points = &builder->points;
    builder->sources = NEW(size_t, given->count + 1);
    for (size_t i = 0; i < given->count; i++)
        if (i == 0 || vec3_distance(given->items[i], points->items[points->count - 1]) > SAME_POINT_M) {
            builder->sources[points->count] = i;
            PUSH(points, given->items[i]);
        }
    builder->sources[points->count] = given->count;
}

static bool must_stop(const struct builder *builder, size_t point)
{
    const struct trajectory_plan *plan = builder->plan;
    for (size_t i = builder->sources[point]; plan->must_stop && i < builder->sources[point + 1]; i++)
        if (plan->must_stop(plan->room.context, i))
            return true;
    return point + 1 == builder->points.count;
}

static bool shape_bends(struct builder *builder, const struct watch *watch, struct fault *fault)
{
    struct legs legs = {builder->points.items, builder->plan->limits, builder->plan->room};
    PUSH(&builder->bends, (struct bend){0});
    for (size_t i = 1; i < builder->points.count; i++) {
        if (!watch_check(watch, fault))
            return false;
        struct bend bend = must_stop(builder, i) ? (struct bend){i, i} : bend_at(&legs, i);
        if (!bend_absorb(&legs, &builder->bends.items[builder->bends.count - 1], &bend))
            PUSH(&builder->bends, bend);
    }
    return true;
}

static double cruise_mps(const struct rates *limits, struct vec3 direction)
{
    return rates_headroom(&(struct rates){1, direction.z, -direction.z, 0}, limits);
}

/* What a metre of straight flight can add to the square of the speed. */
static double gain_per_metre(const struct builder *builder)
{
    return 2 * builder->plan->limits.acceleration_mps2 / RAMP_PEAK;
}

static void limit_by(const struct builder *builder, struct bend *bend, const struct bend *neighbour)
{
    double gap_m = bend < neighbour ? bend_gap_m(builder->points.items, bend, neighbour)
                                    : bend_gap_m(builder->points.items, neighbour, bend);
    bend->speed_mps = lesser(
        bend->speed_mps, sqrt(neighbour->speed_mps * neighbour->speed_mps + gain_per_metre(builder) * gap_m));
}

static void choose_speeds(struct builder *builder)
{
    struct bend *bends = builder->bends.items;
    bends[0].speed_mps = lesser(builder->plan->entry_speed_mps,
                                cruise_mps(&builder->plan->limits, leg_direction(builder->points.items)));
    for (size_t i = builder->bends.count - 1; i-- > 0;)
        limit_by(builder, &bends[i], &bends[i + 1]);
    for (size_t i = 1; i < builder->bends.count; i++)
        limit_by(builder, &bends[i], &bends[i - 1]);
}

/* Moves *at to the end of the run. */
static void add_run(struct trajectory *out, struct vec3 *at, struct vec3 direction, double length_m,
                    double from_mps, double to_mps)
{
    if (length_m < 1e-3 * SAME_POINT_M)
        return;
    struct kinematics from = {.velocity = vec3_scale(direction, from_mps)};
    struct kinematics to = {vec3_scale(direction, length_m), vec3_scale(direction, to_mps)};
    struct piece piece = piece_between(&from, &to, 2 * length_m / (from_mps + to_mps));
    piece.origin = *at;
    trajectory_append(out, piece);
    *at = vec3_add(*at, to.position);
}

/* A small change of speed takes longer than it must, where the leg has length to spare. */
static double ramp_m(double least_m, double spare_m, double low_mps, double high_mps)
{
    return clamp(GENTLE_RAMP_S * (low_mps + high_mps) / 2, least_m, least_m + spare_m / 2);
}

static void add_straight(struct builder *builder, const struct bend *bend, const struct bend *next)
{
    const struct vec3 *leg = &builder->points.items[bend->last];
    struct vec3 direction = leg_direction(leg), at = vec3_add(*leg, vec3_scale(direction, bend->after_m));
    double length_m = bend_gap_m(builder->points.items, bend, next), gain = gain_per_metre(builder);
    double in = bend->speed_mps, out = next->speed_mps;
    double peak = sqrt((gain * length_m + in * in + out * out) / 2);
    if (peak < WORTHWHILE_GAIN * greater(in, out)) {
        add_run(builder->out, &at, direction, length_m, in, out);
        return;
    }
    peak = greater(lesser(peak, cruise_mps(&builder->plan->limits, direction)), greater(in, out));
    double up_m = (peak * peak - in * in) / gain, down_m = (peak * peak - out * out) / gain;
    double spare_m = greater(length_m - up_m - down_m, 0);
    up_m = ramp_m(up_m, spare_m, in, peak);
    down_m = ramp_m(down_m, spare_m, out, peak);
    add_run(builder->out, &at, direction, up_m, in, peak);
    if (length_m - up_m - down_m > 1e-12 * length_m)
        add_run(builder->out, &at, direction, length_m - up_m - down_m, peak, peak);
    add_run(builder->out, &at, direction, down_m, peak, out);
}

static void note_passage(struct builder *builder, size_t point, bool at_rest)
{
    for (size_t i = builder->sources[point]; i < builder->sources[point + 1]; i++)
        builder->out->passages[i] = (struct passage){builder->out->duration_s, at_rest};
}

static void add_bend(struct builder *builder, const struct bend *bend)
{
    struct piece pieces[BEND_MOST_WAYPOINTS + 1];
    size_t count = bend_pieces(builder->points.items, bend, pieces);
    if (!count)
        note_passage(builder, bend->first, bend->speed_mps == 0);
    for (size_t i = 0; i < count; i++) {
        pieces[i].duration_s /= bend->speed_mps;
        trajectory_append(builder->out, pieces[i]);
        if (i + 1 < count)
            note_passage(builder, bend->first + i, false);
    }
}

bool trajectory_through(const struct trajectory_plan *plan, const struct watch *watch,
                        struct trajectory *trajectory, struct fault *fault)
{
    struct builder builder = {.plan = plan, .out = trajectory};
    trajectory->passages = NEW(struct passage, plan->waypoints->count);
    drop_repeats(&builder);
    bool shaped = shape_bends(&builder, watch, fault);
    if (shaped && builder.points.count > 1)
        choose_speeds(&builder);
    for (size_t i = 0; shaped && i < builder.bends.count; i++) {
        if (i > 0)
            add_straight(&builder, &builder.bends.items[i - 1], &builder.bends.items[i]);
        add_bend(&builder, &builder.bends.items[i]);
    }
    if (!trajectory->count) /* it stays where it is, which takes no time */
        PUSH(trajectory, (struct piece){.duration_s = 1, .origin = plan->waypoints->items[0]});
    free(builder.points.items);
    free(builder.sources);
    free(builder.bends.items);
    return shaped;
}

void trajectory_append(struct trajectory *trajectory, struct piece piece)
{
    piece.start_s = trajectory->duration_s;
    trajectory->duration_s += piece.duration_s;
    PUSH(trajectory, piece);
}

void trajectory_clear(struct trajectory *trajectory)
{
    free(trajectory->items);
    free(trajectory->passages);
    *trajectory = (struct trajectory){0};
}

size_t trajectory_piece_at(const struct trajectory *trajectory, double time_s)
{
    size_t begun = 0, not_begun = trajectory->count;
    while (not_begun - begun > 1) {
        size_t middle = (begun + not_begun) / 2;
        *(trajectory->items[middle].start_s <= time_s ? &begun : &not_begun) = middle;
    }
    return begun;
}

struct kinematics trajectory_at(const struct trajectory *trajectory, double time_s)
{
    const struct piece *piece = &trajectory->items[trajectory_piece_at(trajectory, time_s)];
    return piece_at(piece, time_s - piece->start_s);
}
