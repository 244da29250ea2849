#include "planners/terrain/front.h"

#include "models/base/memory.h"
#include "models/base/parallel.h"
#include "models/world/airspace/radar.h"
#include "models/world/terrain/pyramid.h"
#include "planners/nsga2/hypervolume.h"

enum { THIN_AT = 500, THIN_TO = 200 };
/* Reported values that are closer than this count as equal, so that they still differ once printed. */
#define SAME_VALUE 1e-9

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
        if (objectives_cover(members->items[i].objectives, member->objectives))
            return;
    for (size_t i = members->count; i-- > 0;) {
        if (objectives_cover(member->objectives, members->items[i].objectives)) {
            track_release(members->items[i].genes);
            members->items[i] = members->items[--members->count];
        }
    }
    track_hold(member->genes);
    PUSH(members, *member);
    if (members->count == THIN_AT)
        for (size_t kept = order_by_volume(members, THIN_TO); members->count > kept;)
            track_release(members->items[--members->count].genes);
}

void front_clear(struct front *front)
{
    for (size_t i = 0; i < front->members.count; i++)
        track_release(front->members.items[i].genes);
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

struct delivery {
    const struct population *chosen;
    const struct airspace *airspace;
    struct editor *editors;
    const struct watch *watch;
    struct route *routes;
    atomic_bool has_route, was_cut;
};

static double true_exposure(const struct delivery *delivery, const struct vec3 *points, size_t count)
{
    const struct mission *mission = delivery->airspace->mission;
    double legs[2] = {0, 0};
    struct fault ignored; /* only a cancel fails it */
    for (size_t i = 0; i < mission->radar_count; i++)
        radar_add_exposure(delivery->airspace->world, &mission->radars[i], points, count, delivery->watch,
                           legs, &ignored);
    return legs[0] + legs[1];
}

static bool is_valid_without(const struct editor *editor, size_t index)
{
    struct vec3 points[4];
    size_t count = 0;
    for (size_t i = index < 2 ? 0 : index - 2; i <= index + 2 && i < editor->route.count; i++)
        if (i != index)
            points[count++] = editor_node(editor, i)->at;
    struct violations found = airspace_judge(editor->airspace, points, count);
    free(found.items);
    return !found.count;
}

/* Leaving a waypoint out never adds length, so it is free if it adds neither height nor exposure. */
static bool is_free_to_lose(const struct delivery *delivery, const struct editor *editor, size_t index)
{
    const struct node *before = editor_node(editor, index - 1), *node = editor_node(editor, index);
    struct vec3 corner[3] = {before->at, node->at, editor_node(editor, index + 1)->at},
                cut[2] = {corner[0], corner[2]};
    struct leg_heights heights;
    if (node->kind != NODE_FREE ||
        !terrain_leg_heights(delivery->airspace->world->terrain, cut[0], cut[1], &heights) ||
        heights.least_m < delivery->airspace->floor_agl_m - VERIFY_SLACK)
        return false;
    struct costs total = editor->total;
    double length_m = vec3_distance(cut[0], cut[1]);
    costs_add(&total, &before->leg, -1);
    costs_add(&total, &node->leg, -1);
    return (total.area_m2 + length_m * heights.mean_m) / (total.length_m + length_m) <=
               editor->total.area_m2 / editor->total.length_m + 1e-6 &&
           is_valid_without(editor, index) &&
           true_exposure(delivery, cut, 2) <= true_exposure(delivery, corner, 3) + 1e-6;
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

/* Under the exacting airspace this moves a node only where rounding could break a rule. */
static void refit_heights(struct editor *editor)
{
    for (size_t i = 1; i + 1 < editor->route.count; i++) {
        struct node node = *editor_node(editor, i);
        force(editor, (struct edit){i, i + 1, &node, 1});
    }
}

static void deliver_one(void *context, size_t number, int thread_index)
{
    struct delivery *delivery = context;
    struct editor *editor = &delivery->editors[thread_index];
    if (watch_cancelled(delivery->watch) ||
        (number > 0 && delivery->has_route && watch_stopped(delivery->watch))) {
        delivery->was_cut = true;
        return;
    }
    editor_load(editor, delivery->airspace, delivery->chosen->items[number].genes, (struct prices){0});
    if (terrain_steepest(delivery->airspace->world->terrain) * SHIFT_M >= ROOM_M)
        refit_heights(editor);
    for (size_t changes = SIZE_MAX; changes != editor->changes;) {
        changes = editor->changes;
        for (size_t i = 1; i + 1 < editor->route.count && !watch_cancelled(delivery->watch); i++)
            if (is_free_to_lose(delivery, editor, i))
                i -= force(editor, (struct edit){i, i + 1});
    }
    struct track *track = editor_track(editor);
    struct route *route = &delivery->routes[number];
    struct violations found = {0};
    struct fault ignored; /* only a cancel fails it */
    *route = track_to_route(track);
    if (route_verify(delivery->airspace->world, delivery->airspace->mission, route, delivery->watch, &found,
                     &ignored) &&
        route->valid)
        delivery->has_route = true;
    free(found.items);
    track_release(track);
}

static bool is_as_good(const struct route *a, const struct route *b)
{
    return a->length_m <= b->length_m * (1 + SAME_VALUE) && a->exposure <= b->exposure * (1 + SAME_VALUE) &&
           a->mean_agl_m <= b->mean_agl_m + SAME_VALUE * fabs(b->mean_agl_m);
}

static int by_length(const void *first, const void *second)
{
    const struct route *a = first, *b = second;
    if (a->length_m != b->length_m)
        return a->length_m < b->length_m ? -1 : 1;
    return (a->exposure > b->exposure) - (a->exposure < b->exposure);
}

/* Takes over the routes. An earlier one wins a tie. */
static void keep_pareto_set(struct route *routes, size_t count, struct routes *out)
{
    for (struct route *route = routes; route < routes + count; route++) {
        bool belongs = route->valid;
        for (size_t i = 0; belongs && i < out->count; i++)
            belongs = !is_as_good(&out->items[i], route);
        if (!belongs) {
            route_clear(route);
            continue;
        }
        for (size_t i = out->count; i-- > 0;) {
            if (is_as_good(route, &out->items[i])) {
                route_clear(&out->items[i]);
                out->items[i] = out->items[--out->count];
            }
        }
        PUSH(out, *route);
    }
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, by_length);
}

/* With radars, the route that alone dominates most; without, the shortest once waypoints count as length. */
static size_t recommend(const struct airspace *airspace, const struct routes *routes)
{
    struct vec3 points[FRONT_MOST_ROUTES];
    double gains[FRONT_MOST_ROUTES], least_m = INFINITY;
    size_t best = 0;
    for (size_t i = 0; i < routes->count; i++) {
        const struct route *route = &routes->items[i];
        double length_m = route->length_m + waypoint_worth_m(airspace) * (double)route->waypoints.count;
        points[i] = (struct vec3){route->length_m, route->exposure, route->mean_agl_m};
        best = length_m < least_m ? i : best;
        least_m = lesser(length_m, least_m);
    }
    if (airspace->mission->radar_count)
        hypervolume_pick(points, routes->count, hypervolume_reference(points, routes->count), 1, &best,
                         gains);
    return best;
}

bool front_deliver(const struct population *chosen, const struct airspace *airspace, struct editor *editors,
                   const struct watch *watch, struct plan_result *result, bool *was_cut, struct fault *fault)
{
    struct airspace exacting = *airspace;
    exacting.allows_for_steep_ground = true;
    struct delivery delivery = {chosen, &exacting, editors, watch, NEW(struct route, chosen->count)};
    parallel_for(watch, chosen->count, deliver_one, &delivery);
    size_t withheld = 0;
    for (size_t i = 0; i < chosen->count; i++)
        withheld += delivery.routes[i].waypoints.count && !delivery.routes[i].valid;
    figures_set(&result->stats, "withheld", (double)withheld);
    keep_pareto_set(delivery.routes, chosen->count, &result->routes);
    free(delivery.routes);
    *was_cut = delivery.was_cut;
    if (result->routes.count)
        result->recommended = recommend(airspace, &result->routes);
    return !watch_cancelled(watch) || watch_check(watch, fault);
}
