#include "planners/terrain/front.h"

#include "models/base/memory.h"
#include "models/base/parallel.h"
#include "models/world/airspace/radar.h"
#include "models/world/terrain/pyramid.h"
#include "planners/nsga2/hypervolume.h"

enum { THIN_AT = 500, THIN_TO = 200 };
#define MOST_GIVE_M 0.1 /* by which the neighbours of a dropped waypoint may have to move */

/* Puts the members that add most volume first, and returns their number. */
static size_t order_by_volume(struct population *members, size_t wanted)
{
    size_t count = members->count, *order = NEW(size_t, count);
    struct vec3 *points = NEW(struct vec3, count);
    double *gains = NEW(double, count);
    struct member *before = memory_copy(members->items, count, sizeof *before);
    for (size_t i = 0; i < count; i++)
        points[i] = before[i].objectives;
    size_t picked =
        hypervolume_pick(points, count, hypervolume_reference(points, count), wanted, order, gains);
    for (size_t i = 0, rest = picked; i < count; i++) {
        if (i < picked)
            members->items[i] = before[order[i]];
        if (gains[i] == 0)
            members->items[rest++] = before[i];
    }
    free(order);
    free(points);
    free(gains);
    free(before);
    return picked;
}

void front_offer(struct front *front, const struct member *member)
{
    struct population *members = &front->members;
    if (!member->genes || member->violation > 0)
        return;
    for (size_t i = 0; i < members->count; i++)
        if (weakly_dominates(members->items[i].objectives, member->objectives))
            return;
    for (size_t i = members->count; i-- > 0;) {
        if (weakly_dominates(member->objectives, members->items[i].objectives)) {
            candidate_release(members->items[i].genes);
            members->items[i] = members->items[--members->count];
        }
    }
    candidate_hold(member->genes);
    PUSH(members, *member);
    if (members->count == THIN_AT)
        for (size_t kept = order_by_volume(members, THIN_TO); members->count > kept;)
            candidate_release(members->items[--members->count].genes);
}

void front_clear(struct front *front)
{
    for (size_t i = 0; i < front->members.count; i++)
        candidate_release(front->members.items[i].genes);
    free(front->members.items);
    *front = (struct front){0};
}

struct population front_choose(const struct front *front, const struct airspace *airspace, size_t wanted)
{
    struct population chosen = front->members;
    chosen.items = memory_copy(chosen.items, chosen.count, sizeof *chosen.items);
    size_t picked = order_by_volume(&chosen, wanted);
    for (size_t i = 1; !airspace->mission->radar_count && i < chosen.count; i++) {
        if (chosen.items[i].objectives.x < chosen.items[0].objectives.x) {
            struct member shorter = chosen.items[i];
            chosen.items[i] = chosen.items[0];
            chosen.items[0] = shorter;
        }
    }
    chosen.count = picked;
    return chosen;
}

struct finishing {
    const struct population *chosen;
    const struct airspace *airspace;
    struct editor *editors;
    const struct watch *watch;
    struct path *paths;
};

static double true_exposure(const struct finishing *finishing, const struct vec3 *points, size_t count)
{
    const struct mission *mission = finishing->airspace->mission;
    double legs[2] = {0, 0};
    struct fault ignored; /* only a cancel fails it */
    for (size_t i = 0; i < mission->radar_count; i++)
        radar_add_exposure(finishing->airspace->world, &mission->radars[i], points, count, finishing->watch,
                           legs, &ignored);
    return legs[0] + legs[1];
}

static bool is_valid_without(const struct editor *editor, size_t index)
{
    struct leg legs[3];
    size_t count = 0;
    for (size_t i = index < 2 ? 0 : index - 2, next; i <= index + 1 && i + 1 < editor->route.count;
         i = next) {
        next = i + 1 + (i + 1 == index);
        legs[count++] = leg_between(editor_node(editor, i), editor_node(editor, next));
    }
    return legs_verify(&editor->airspace->verifier, &(struct legs){legs, count}, NULL);
}

/* Leaving a waypoint out never adds length, so it is free if it adds neither height nor exposure. */
static bool is_free_to_lose(const struct finishing *finishing, const struct editor *editor, size_t index)
{
    const struct node *before = editor_node(editor, index - 1), *node = editor_node(editor, index);
    struct vec3 corner[3] = {before->at, node->at, editor_node(editor, index + 1)->at},
                cut[2] = {corner[0], corner[2]};
    const struct airspace *airspace = finishing->airspace;
    struct leg_heights heights;
    if (node->kind != NODE_FREE || !terrain_leg_heights(airspace->world->terrain, cut[0], cut[1], &heights) ||
        heights.least_m < airspace->floor_agl_m - airspace->tolerance_m - VERIFY_SLACK)
        return false;
    struct costs total = editor->total;
    double length_m = vec3_distance(cut[0], cut[1]);
    costs_add(&total, &before->leg, -1);
    costs_add(&total, &node->leg, -1);
    return (total.area_m2 + length_m * heights.mean_m) / (total.length_m + length_m) <=
               editor->total.area_m2 / editor->total.length_m + 1e-6 &&
           (airspace->tolerance_m == 0 ||
            leg_has_room(airspace, before, editor_node(editor, index + 1), MOST_GIVE_M)) &&
           is_valid_without(editor, index) &&
           true_exposure(finishing, cut, 2) <= true_exposure(finishing, corner, 3) + 1e-6;
}

/* With as few neighbours as may be giving way, by the centimetres that the room for rounding needs. */
static bool force(struct editor *editor, struct edit edit)
{
    edit.is_forced = true;
    for (; edit.reach < 20; edit.reach = 3 * edit.reach + 1)
        if (editor_try(editor, &edit))
            return true;
    return false;
}

/* Allowing for steep ground, this moves a node only where rounding or a turn could break a rule. */
static void refit_heights(struct editor *editor)
{
    bool rounding_matters = terrain_steepest(editor->airspace->world->terrain) * SHIFT_M >= ROOM_M;
    for (size_t i = 1; i + 1 < editor->route.count; i++) {
        struct node node = *editor_node(editor, i);
        if (rounding_matters || range_is_empty(range_within(corner_heights(editor->airspace, &node),
                                                            (struct range){node.at.z, node.at.z})))
            force(editor, (struct edit){i, i + 1, &node, 1});
    }
}

static void finish_one(void *context, size_t number, int thread_index)
{
    struct finishing *finishing = context;
    struct editor *editor = &finishing->editors[thread_index];
    if (watch_cancelled(finishing->watch) || (number > 0 && watch_stopped(finishing->watch))) {
        finishing->paths[number] = candidate_in_the_air(finishing->chosen->items[number].genes);
        return;
    }
    editor_load(editor, finishing->airspace, finishing->chosen->items[number].genes, (struct prices){0});
    refit_heights(editor);
    for (size_t changes = SIZE_MAX; changes != editor->changes;) {
        changes = editor->changes;
        for (size_t i = 1; i + 1 < editor->route.count && !watch_cancelled(finishing->watch); i++)
            if (is_free_to_lose(finishing, editor, i))
                i -= force(editor, (struct edit){i, i + 1});
    }
    struct candidate *candidate = editor_candidate(editor);
    finishing->paths[number] = candidate_in_the_air(candidate);
    candidate_release(candidate);
}

void front_finish(const struct population *chosen, const struct airspace *airspace, struct editor *editors,
                  const struct watch *watch, struct paths *out)
{
    struct airspace strict = *airspace;
    strict.allows_for_steep_ground = true;
    struct finishing finishing = {chosen, &strict, editors, watch, NEW(struct path, chosen->count)};
    parallel_for(watch, chosen->count, finish_one, &finishing);
    *out = (struct paths){finishing.paths, chosen->count, chosen->count};
}
