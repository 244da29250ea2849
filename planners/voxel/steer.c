/* Finds a course within the turn, slope and leg limits, by weighted A* over position and heading.
 *
 * A step is a manoeuvre that the vehicle can fly: a leg, an arc of legs, or more of the last leg. Positions
 * are not rounded, but only the first to arrive in each small box and sector goes on. The shortest course,
 * which breaks the limits, is the guide: a state's estimate is the way to the last of its marks in sight, and
 * from there along it. Long steps are tried first, and shorter ones when those do not fit. The work is
 * bounded by counts, so the result does not depend on the machine. */
#include "planners/voxel/marks.h"

#include "models/base/heap.h"
#include "models/base/rng.h"

#define GREED 1.6
#define STEEPEST_STEP_DEG 60.0

enum { SECTORS = 24, FIRST_FAN = 400, LATER_FAN = 8, MOST_ARC_LEGS = 64 };

struct manoeuvre {
    double turn_rad, slope_rad, leg_m;
    int legs; /* 0 lengthens the last leg */
};

struct state {
    struct vec3 at;
    double heading_rad, cost_m;
    struct manoeuvre last;
    uint32_t parent, target; /* target: the mark of the guide to make for */
    bool has_heading, on_stop;
};

struct steering {
    const struct scene *scene;
    const struct vehicle *vehicle;
    const struct marks *guide;
    double *rest_m; /* from each mark to the end */
    double step_m, box_height_m, turn_radius_m, per_rise, per_fall;
    struct {
        struct state *items;
        size_t count, capacity;
    } states;
    uint64_t *boxes;          /* a hash set */
    size_t tries, most_tries; /* manoeuvres that were tested against the map */
    struct rng rng;
    struct heap heap;
};

/* The least that can be flown between two points within the slope limits. */
static double least_flight_m(const struct steering *work, struct vec3 a, struct vec3 b)
{
    return greater(vec3_distance(a, b), greater((b.z - a.z) * work->per_rise, (a.z - b.z) * work->per_fall));
}

static double turn_toward_rad(const struct state *state, struct vec3 point)
{
    if (leg_is_vertical(state->at, point))
        return 0;
    return remainder(atan2(point.y - state->at.y, point.x - state->at.x) - state->heading_rad, 2 * M_PI);
}

static size_t box_count(const struct steering *work)
{
    return 2 * work->most_tries;
}

static uint64_t *box_slot(const struct steering *work, const struct state *state, uint64_t *key)
{
    double box_m = 0.7 * work->step_m;
    struct vec3 at = vec3_sub(state->at, work->scene->map->origin);
    bool turns_freely = work->vehicle->max_turn_deg >= 180 && work->vehicle->min_leg_m <= work->step_m;
    double sector =
        turns_freely ? 0 : (remainder(state->heading_rad, 2 * M_PI) + M_PI) * (SECTORS / (2 * M_PI)) + 0.5;
    size_t stop = state->target;
    while (stop < work->guide->count && !work->guide->items[stop].is_stop)
        stop++;
    *key = hash_mix(hash_mix((uint64_t)(int64_t)(at.x / box_m) << 32 ^ (uint64_t)(int64_t)(at.y / box_m)) ^
                    ((uint64_t)(int64_t)(at.z / work->box_height_m) << 32 ^ stop << 5 ^
                     (uint64_t)sector % SECTORS)) |
           1;
    size_t slot = *key >> 32;
    while (work->boxes[slot %= box_count(work)] && work->boxes[slot] != *key)
        slot++;
    return &work->boxes[slot];
}

static void add_state(struct steering *work, struct state state, uint64_t *slot, uint64_t key)
{
    double rest_m = 0;
    if (state.target < work->guide->count) {
        struct vec3 target = work->guide->items[state.target].at;
        rest_m = least_flight_m(work, state.at, target) + work->rest_m[state.target];
        rest_m += state.has_heading ? work->turn_radius_m * fabs(turn_toward_rad(&state, target)) : 0;
    }
    *slot = key;
    heap_push(&work->heap, rest_m ? (float)(state.cost_m + GREED * rest_m) : 0, (uint32_t)work->states.count);
    PUSH(&work->states, state);
}

/* Writes the end of each leg, and returns how many there are. */
static int fly(const struct state *from, struct manoeuvre move, struct vec3 *points)
{
    int legs = move.legs ? move.legs : 1;
    bool vertical = fabs(move.slope_rad) == M_PI / 2;
    double run_m = vertical ? 0 : move.leg_m * cos(move.slope_rad), rise_m = move.leg_m * sin(move.slope_rad);
    struct vec3 at = from->at;
    for (int leg = 0; leg < legs; leg++) {
        double heading_rad = from->heading_rad + move.turn_rad * (leg + 1) / legs;
        at = points[leg] =
            vec3_add(at, (struct vec3){run_m * cos(heading_rad), run_m * sin(heading_rad), rise_m});
    }
    return legs;
}

static void try_manoeuvre(struct steering *work, uint32_t parent, struct manoeuvre move)
{
    struct state from = work->states.items[parent];
    struct vec3 points[MOST_ARC_LEGS];
    int legs = fly(&from, move, points);
    struct state to = {.at = points[legs - 1],
                       .heading_rad = from.heading_rad + move.turn_rad,
                       .cost_m = from.cost_m + legs * move.leg_m + (move.legs ? 0.2 * work->step_m : 0),
                       .last = move,
                       .parent = parent,
                       .target = from.target,
                       .has_heading = from.has_heading || fabs(move.slope_rad) != M_PI / 2};
    uint64_t key, *slot = box_slot(work, &to, &key);
    if (*slot)
        return;
    work->tries++;
    for (int leg = legs - 1; leg >= 0; leg--)
        if (!scene_leg_clear(work->scene, leg ? points[leg - 1] : from.at, points[leg]))
            return;
    add_state(work, to, slot, key);
}

/* A turn is one leg where the limit allows, and otherwise an arc about a step long. */
static void try_turn(struct steering *work, uint32_t parent, double turn_rad, double slope_rad)
{
    double most_rad = work->states.items[parent].has_heading ? radians(work->vehicle->max_turn_deg) : M_PI;
    double legs = turn_rad == 0 ? 1 : ceil(fabs(turn_rad) / most_rad - 1e-9);
    if (legs > MOST_ARC_LEGS)
        legs = MOST_ARC_LEGS, turn_rad = copysign(legs * most_rad, turn_rad);
    legs = greater(legs, 1);
    try_manoeuvre(work, parent,
                  (struct manoeuvre){turn_rad, slope_rad,
                                     greater(work->vehicle->min_leg_m, work->step_m / legs), (int)legs});
}

/* The one leg to the target, which is in sight. */
static void try_target(struct steering *work, uint32_t parent)
{
    struct state from = work->states.items[parent];
    struct mark target = work->guide->items[from.target];
    struct vec2 heading =
        from.has_heading ? (struct vec2){cos(from.heading_rad), sin(from.heading_rad)} : (struct vec2){0};
    if (!leg_flyable(work->vehicle, &heading, from.at, target.at))
        return;
    bool vertical = leg_is_vertical(from.at, target.at);
    struct manoeuvre move = {turn_toward_rad(&from, target.at),
                             vertical ? copysign(M_PI / 2, target.at.z - from.at.z)
                                      : radians(leg_slope_deg(from.at, target.at)),
                             vec3_distance(from.at, target.at), 1};
    struct state to = {.at = target.at,
                       .heading_rad = from.heading_rad + move.turn_rad,
                       .cost_m = from.cost_m + move.leg_m,
                       .last = move,
                       .parent = parent,
                       .target = from.target + 1,
                       .has_heading = from.has_heading || !vertical,
                       .on_stop = target.is_stop};
    uint64_t key, *slot = box_slot(work, &to, &key);
    work->tries++;
    if (!*slot)
        add_state(work, to, slot, key);
}

static bool in_sight(const struct steering *work, const struct state *state, uint32_t mark)
{
    return scene_leg_clear(work->scene, state->at, work->guide->items[mark].at);
}

/* Returns whether the state's target is in sight. */
static bool choose_target(const struct steering *work, struct state *state)
{
    const struct mark *marks = work->guide->items;
    uint32_t before = state->target;
    while (!marks[state->target].is_stop && in_sight(work, state, state->target + 1))
        state->target++;
    if (state->target != before || in_sight(work, state, before))
        return true;
    state->target -= !marks[before - 1].is_stop && in_sight(work, state, before - 1);
    return state->target != before;
}

static void try_turns(struct steering *work, uint32_t index, double toward_rad, double slope_rad)
{
    double sharpest_deg = work->states.items[index].has_heading ? work->vehicle->max_turn_deg : 180;
    double most_rad = radians(greater(sharpest_deg, 45));
    try_turn(work, index, clamp(toward_rad, -most_rad, most_rad), slope_rad);
    try_turn(work, index, 0, slope_rad);
    int count = sharpest_deg > 120 ? 4 : 2;
    for (int i = 1; sharpest_deg > 0 && i <= count; i++) {
        try_turn(work, index, most_rad * i / count, slope_rad);
        try_turn(work, index, -most_rad * i / count, slope_rad);
    }
    /* Where legs are long, an arc of them is no fine adjustment. */
    for (int side = -1; sharpest_deg < 22 && work->vehicle->min_leg_m > 0 && side <= 1; side += 2)
        try_turn(work, index, side * radians(sharpest_deg), slope_rad);
}

/* A leg that must be long seldom fits a narrow place in one of the few set directions. */
static void try_fan(struct steering *work, uint32_t index, int count)
{
    const struct vehicle *vehicle = work->vehicle;
    double most_rad = work->states.items[index].has_heading ? radians(vehicle->max_turn_deg) : M_PI;
    for (int i = 0; i < count; i++) {
        double turn_rad = rng_uniform(&work->rng, -most_rad, most_rad);
        double rise = rng_uniform(&work->rng, -sin(radians(vehicle->max_descent_deg)),
                                  sin(radians(vehicle->max_climb_deg)));
        try_turn(work, index, turn_rad, asin(rise * rng_unit(&work->rng)));
    }
}

static void expand(struct steering *work, uint32_t index)
{
    bool target_in_sight = choose_target(work, &work->states.items[index]);
    struct state state = work->states.items[index];
    const struct vehicle *vehicle = work->vehicle;
    struct vec3 target = work->guide->items[state.target].at;
    if (target_in_sight)
        try_target(work, index);
    for (int steps = 1; index && !state.on_stop && steps <= 16; steps *= 4)
        try_manoeuvre(work, index, (struct manoeuvre){0, state.last.slope_rad, steps * work->step_m, 0});
    double up_deg = lesser(vehicle->max_climb_deg, STEEPEST_STEP_DEG),
           down_deg = -lesser(vehicle->max_descent_deg, STEEPEST_STEP_DEG);
    double slopes_deg[] = {clamp(leg_slope_deg(state.at, target), down_deg, up_deg), 0, up_deg, down_deg};
    double toward_rad = turn_toward_rad(&state, target);
    for (size_t i = 0; i < COUNT(slopes_deg); i++)
        if (i == 0 || slopes_deg[i] != slopes_deg[0])
            try_turns(work, index, toward_rad, radians(slopes_deg[i]));
    if (vehicle->max_climb_deg >= 90)
        try_turn(work, index, 0, M_PI / 2);
    if (vehicle->max_descent_deg >= 90)
        try_turn(work, index, 0, -M_PI / 2);
    if (vehicle->min_leg_m > work->step_m)
        try_fan(work, index, state.on_stop ? FIRST_FAN : LATER_FAN);
}

static void trace(const struct steering *work, uint32_t index, struct marks *course)
{
    bool lengthened = false;
    for (; index; index = work->states.items[index].parent) {
        const struct state *state = &work->states.items[index];
        struct vec3 points[MOST_ARC_LEGS];
        int legs = fly(&work->states.items[state->parent], state->last, points);
        if (!lengthened)
            PUSH(course, (struct mark){state->at, state->on_stop});
        for (int leg = legs - 2; leg >= 0; leg--)
            PUSH(course, (struct mark){points[leg], false});
        lengthened = !state->last.legs;
    }
    PUSH(course, work->guide->items[0]);
    REVERSE(course);
}

static bool search_with_step(struct steering *work, double step_m, struct marks *course)
{
    const struct vehicle *vehicle = work->vehicle;
    work->step_m = step_m;
    work->box_height_m = step_m * clamp(2 / greater(work->per_rise, work->per_fall), 0.1, 0.7);
    work->turn_radius_m =
        vehicle->max_turn_deg >= 180
            ? 0
            : greater(vehicle->min_leg_m / radians(greater(vehicle->max_turn_deg, 0.1)), step_m) / 2;
    work->boxes = NEW(uint64_t, box_count(work));
    uint64_t unused;
    add_state(work, (struct state){.at = work->guide->items[0].at, .target = 1, .on_stop = true}, &unused, 0);
    while (work->heap.count && work->tries < work->most_tries && !watch_stopped(work->scene->watch)) {
        uint32_t index = heap_pop(&work->heap).value;
        if (work->states.items[index].target == work->guide->count) {
            trace(work, index, course);
            return true;
        }
        expand(work, index);
    }
    return false;
}

static bool steer_once(const struct scene *scene, bool backwards, double step_m, size_t most_tries,
                       struct marks *course)
{
    struct vehicle vehicle = backwards ? vehicle_backwards(scene->mission.vehicle) : scene->mission.vehicle;
    if (backwards)
        REVERSE(course);
    struct steering work = {.scene = scene,
                            .vehicle = &vehicle,
                            .guide = course,
                            .rest_m = NEW(double, course->count),
                            .per_rise = 1 / greater(sin(radians(vehicle.max_climb_deg)), 1e-3),
                            .per_fall = 1 / greater(sin(radians(vehicle.max_descent_deg)), 1e-3),
                            .most_tries = most_tries,
                            .rng = rng_seeded(most_tries, 0)};
    for (size_t i = course->count - 1; i > 0; i--)
        work.rest_m[i - 1] =
            work.rest_m[i] + least_flight_m(&work, course->items[i - 1].at, course->items[i].at);
    struct marks found = {0};
    if (search_with_step(&work, step_m, &found)) {
        free(course->items);
        *course = found;
    }
    if (backwards)
        REVERSE(course);
    free(work.rest_m);
    free(work.states.items);
    free(work.boxes);
    free(work.heap.items);
    return found.count;
}

/* A narrow place is easier to leave than to enter, so both directions are tried. */
bool steer(const struct scene *scene, struct marks *course)
{
    static const double steps[] = {3, 1, 0.35, 0.12};
    static const size_t tries[] = {20000, 200000};
    double unit_m = greater(scene_cell_m(scene), scene->mission.vehicle.radius_m);
    for (size_t effort = 0; effort < COUNT(tries); effort++)
        for (size_t i = 0; i < 2 * COUNT(steps) && !watch_stopped(scene->watch); i++)
            if (steer_once(scene, i % 2, steps[i / 2] * unit_m,
                           tries[effort] + 1000 * (size_t)lesser((double)course->count, 400), course))
                return true;
    return false;
}
