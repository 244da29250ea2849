/* An aircraft that turns early passes somewhere in the triangle that it cuts off the corner. One zigzag of
 * lines sweeps that triangle. */
#include "models/base/memory.h"
#include "models/route/verify.h"

enum { MOST_CHORDS = 64 };

/* The place distance_m before (step -1) or after (1) a corner, from the leg on that side. It is never past
 * the next corner. */
static struct vec3 along_route(const struct leg *leg, int step, double distance_m, const struct legs *legs)
{
    for (;; leg += step) {
        struct vec3 near = step > 0 ? leg->from : leg->to, far = step > 0 ? leg->to : leg->from;
        double leg_m = vec3_distance(near, far);
        if (leg_m > distance_m)
            return vec3_lerp(near, far, distance_m / leg_m);
        const struct leg *into_far = step > 0 ? leg : leg > legs->items ? leg - 1 : NULL;
        if (!into_far || into_far->kind != LEG_FOLLOW_GROUND || !into_far->is_implied)
            return far;
        distance_m -= leg_m;
    }
}

/* So near each other that what the aircraft must keep clear of cannot lie between two. */
static double chord_spacing_m(const struct verifier *verifier)
{
    const struct world *world = verifier->world;
    if (world->terrain) {
        double cell_m = lesser(world->terrain->cell_m.x, world->terrain->cell_m.y);
        return lesser(greater(verifier->mission->limits.margin_m / 2, 0.25), cell_m / 2);
    }
    struct vec3 side_m = world->voxels->resolution;
    return greater(verifier->mission->vehicle.radius_m / 2, lesser(lesser(side_m.x, side_m.y), side_m.z) / 8);
}

static void keep_worst(const struct violations *swept, const struct leg *before, double cut_m,
                       struct violations *found)
{
    size_t first = found->count;
    for (size_t i = 0; i < swept->count; i++) {
        struct violation violation = swept->items[i];
        violation.leg = before[1].waypoint;
        violation.item = before->item;
        violation.cut_m = cut_m;
        violation.from_m = violation.to_m = 0;
        size_t k = first;
        while (k < found->count &&
               (found->items[k].index != violation.index || found->items[k].rule != violation.rule))
            k++;
        if (k == found->count)
            PUSH(found, violation);
        else if (violation.amount > found->items[k].amount)
            found->items[k] = violation;
    }
}

bool corner_verify(const struct verifier *verifier, const struct legs *legs, size_t leg, double cut_m,
                   struct violations *found)
{
    const struct leg *before = &legs->items[leg], *after = moving_leg(legs, (ptrdiff_t)leg + 1, 1);
    if (!after || leg_touches_ground(before) || leg_touches_ground(after))
        return true; /* The aircraft stops there. */
    struct verifier in_cut = *verifier;
    in_cut.rules &= rules_in(RULES_OF_POSITION);
    if (before->kind == LEG_FOLLOW_GROUND && after->kind == LEG_FOLLOW_GROUND)
        in_cut.rules &= ~(rule_bit(RULE_MIN_AGL) | rule_bit(RULE_MAX_AGL));

    int chords = (int)clamp(ceil(cut_m / chord_spacing_m(verifier)), 2, MOST_CHORDS);
    struct violations swept = {0};
    struct vec3 previous = {0};
    bool holds = true;
    for (int i = 0; i < 2 * chords && (holds || found); i++) {
        int chord = i / 2, step = (i + chord) % 2 ? 1 : -1;
        struct vec3 point =
            along_route(step > 0 ? after : before, step, cut_m * (chords - chord) / chords, legs);
        if (i > 0)
            holds &= leg_verify(&in_cut, LEG_LINE, previous, point, found ? &swept : NULL);
        previous = point;
    }
    if (found)
        keep_worst(&swept, before, cut_m, found);
    free(swept.items);
    return holds;
}
