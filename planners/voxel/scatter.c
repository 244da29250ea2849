/* The last resort for limits on the shape of legs: two trees of random legs, one from each end of a stretch.
 *
 * Long legs get through a cluttered place only by zigzags that may lead far from the shortest course, and
 * that steering does not come upon. Here a tree grows most where it is thin and has been tried least. Half of
 * the legs are aimed at the shortest course, which threads them through its doors. The result wanders, and
 * needs polishing. The seed and the counts are fixed, so it does not depend on the machine. */
#include "planners/voxel/marks.h"

#include "models/base/heap.h"
#include "models/base/rng.h"

enum {
    MOST_BATCHES = 100000,
    MOST_BARREN_BATCHES = 5000, /* on a tree that is still only its root */
    MOST_TIPS = 25000,
    LEGS_PER_BATCH = 16,
    JOINS_PER_TIP = 48,
    BOXES = 1 << 20,
    MOST_IN_BOX = 12,
};

struct tip {
    struct vec3 at;
    struct vec2 heading;
    uint32_t parent;
    float cost; /* what each batch of legs from here adds to its key in the queue */
};

struct tree {
    struct vehicle vehicle;
    struct {
        struct tip *items;
        size_t count, capacity;
    } tips;
    struct heap queue;
    uint8_t *crowds; /* the tips in each box, by its hash */
};

struct scattering {
    const struct scene *scene;
    const struct mark *guide;
    size_t guide_legs;
    double leg_m;
    struct tree trees[2]; /* from the first mark, and backwards from the last */
    uint32_t joint[2];
    struct rng rng;
};

static bool add_tip(struct scattering *work, int side, struct tip tip)
{
    struct tree *tree = &work->trees[side];
    struct vec3 box = vec3_scale(vec3_sub(tip.at, work->scene->map->origin), 4 / work->leg_m);
    uint8_t *crowd =
        &tree->crowds[hash_mix(hash_mix(hash_mix((uint64_t)box.x) + (uint64_t)box.y) + (uint64_t)box.z) %
                      BOXES];
    if (*crowd == MOST_IN_BOX)
        return false;
    double left_m = vec3_distance(tip.at, work->guide[side ? 0 : work->guide_legs].at);
    tip.cost = (float)(++*crowd * (left_m + work->leg_m));
    heap_push(&tree->queue, tip.cost, (uint32_t)tree->tips.count);
    PUSH(&tree->tips, tip);
    return true;
}

/* Whether one leg joins the newest tip to one of the other tree. */
static bool join_newest(struct scattering *work, int side)
{
    const struct tree *own = &work->trees[side], *other = &work->trees[!side];
    work->joint[side] = (uint32_t)own->tips.count - 1;
    for (size_t i = 0; i < JOINS_PER_TIP && i < other->tips.count; i++) {
        work->joint[!side] = (uint32_t)rng_below(&work->rng, other->tips.count);
        struct tip a = own->tips.items[work->joint[side]], b = other->tips.items[work->joint[!side]];
        if (!leg_is_vertical(a.at, b.at) && leg_flyable(&own->vehicle, &a.heading, a.at, b.at) &&
            leg_flyable(&other->vehicle, &b.heading, b.at, a.at) && scene_leg_clear(work->scene, a.at, b.at))
            return true;
    }
    return false;
}

/* Of unit length, or zero. */
static struct vec3 random_direction(struct scattering *work, const struct vehicle *vehicle, struct tip from)
{
    struct rng *rng = &work->rng;
    if (rng_chance(rng, 0.5)) {
        const struct mark *leg = work->guide + rng_below(rng, work->guide_legs);
        struct vec3 aside = {rng_uniform(rng, -1, 1), rng_uniform(rng, -1, 1), rng_uniform(rng, -1, 1)};
        struct vec3 aim = vec3_add(vec3_lerp(leg[0].at, leg[1].at, rng_unit(rng)),
                                   vec3_scale(aside, 2 * scene_cell_m(work->scene) * rng_unit(rng)));
        return vec3_scale(vec3_sub(aim, from.at), 1 / greater(vec3_distance(aim, from.at), 1e-9));
    }
    double most_rad = from.heading.x != 0 || from.heading.y != 0 ? radians(vehicle->max_turn_deg) : M_PI;
    double heading_rad = atan2(from.heading.y, from.heading.x) + rng_uniform(rng, -most_rad, most_rad);
    double rise =
        rng_uniform(rng, -sin(radians(vehicle->max_descent_deg)), sin(radians(vehicle->max_climb_deg)));
    double run = sqrt(1 - rise * rise);
    return (struct vec3){run * cos(heading_rad), run * sin(heading_rad), rise};
}

/* Adds tips along a random line for as long as it is clear. Returns whether the trees have met. */
static bool shoot(struct scattering *work, int side, uint32_t parent)
{
    struct tree *tree = &work->trees[side];
    struct tip from = tree->tips.items[parent];
    struct vec3 direction = random_direction(work, &tree->vehicle, from);
    for (double length_m = work->leg_m;; length_m *= rng_uniform(&work->rng, 1.05, 1.6)) {
        struct tip to = {vec3_add(from.at, vec3_scale(direction, length_m)), from.heading, parent};
        if (!leg_flyable(&tree->vehicle, &to.heading, from.at, to.at) ||
            !scene_leg_clear(work->scene, from.at, to.at))
            return false;
        if (add_tip(work, side, to) && join_newest(work, side))
            return true;
    }
}

static bool grow(struct scattering *work)
{
    for (int batch = 0; batch < MOST_BATCHES; batch++) {
        int side = batch % 2;
        struct tree *tree = &work->trees[side];
        if ((batch > 2 * MOST_BARREN_BATCHES && tree->tips.count == 1) || tree->tips.count >= MOST_TIPS ||
            watch_stopped(work->scene->watch))
            return false;
        struct heap_entry next = heap_pop(&tree->queue);
        heap_push(&tree->queue, next.key + tree->tips.items[next.value].cost, next.value);
        for (int leg = 0; leg < LEGS_PER_BATCH; leg++)
            if (shoot(work, side, next.value))
                return true;
    }
    return false;
}

/* Appends the way through the joint, without its first mark. */
static void trace(const struct scattering *work, struct marks *course)
{
    struct marks outward = {0};
    for (uint32_t tip = work->joint[0]; tip; tip = work->trees[0].tips.items[tip].parent)
        PUSH(&outward, (struct mark){work->trees[0].tips.items[tip].at, false});
    while (outward.count)
        PUSH(course, outward.items[--outward.count]);
    free(outward.items);
    for (uint32_t tip = work->joint[1]; tip; tip = work->trees[1].tips.items[tip].parent)
        PUSH(course, (struct mark){work->trees[1].tips.items[tip].at, false});
    PUSH(course, work->guide[work->guide_legs]);
}

static bool add_stretch(const struct scene *scene, const struct mark *guide, size_t legs,
                        struct marks *course)
{
    const struct vehicle *vehicle = &scene->mission.vehicle;
    struct scattering work = {.scene = scene,
                              .guide = guide,
                              .guide_legs = legs,
                              .leg_m = greater(vehicle->min_leg_m, scene_cell_m(scene)),
                              .trees = {{*vehicle, .crowds = NEW(uint8_t, BOXES)},
                                        {vehicle_backwards(*vehicle), .crowds = NEW(uint8_t, BOXES)}},
                              .rng = rng_seeded(1, 0)};
    add_tip(&work, 0, (struct tip){guide[0].at, heading_into(course, course->count - 1)});
    add_tip(&work, 1, (struct tip){guide[legs].at});
    bool met = join_newest(&work, 0) || grow(&work);
    if (met)
        trace(&work, course);
    for (struct tree *tree = work.trees; tree < work.trees + 2; tree++) {
        free(tree->tips.items);
        free(tree->queue.items);
        free(tree->crowds);
    }
    return met;
}

bool scatter(const struct scene *scene, struct marks *course)
{
    struct marks found = {0};
    PUSH(&found, course->items[0]);
    for (size_t first = 0, last = 1; last < course->count; last++) {
        if (!course->items[last].is_stop)
            continue;
        if (!add_stretch(scene, course->items + first, last - first, &found)) {
            free(found.items);
            return false;
        }
        first = last;
    }
    free(course->items);
    *course = found;
    return true;
}
