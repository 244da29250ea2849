/* The given points of a mission: whether each can be flown to, and what the planner makes of it. */

#include <string.h>

#include "models/base/memory.h"
#include "planners/terrain/corridor.h"

enum { BEARINGS = 32, RINGS = 100 };
#define RING_GROWTH 1.12
#define SAME_POINT_M 1e-6

struct inspection {
    const struct airspace *airspace;

    struct corridor corridor;
    bool may_be_low; /* as the first or the last stop */
};

static double agl_of(const struct airspace *airspace, struct vec3 point)
{
    return point.z - terrain_ground(airspace->world->terrain, vec3_xy(point));
}

/* The first rule that a path breaks, by the verifier; its rule is NULL if there is none. */
static struct violation first_violation(const struct inspection *inspection, struct vec3 *points,
                                        size_t count)
{
    struct mission mission = *inspection->airspace->mission;
    mission.vehicle = mission_defaults(WORLD_TERRAIN).vehicle; /* its limits do not bear on a single point */
    struct airspace airspace = {inspection->airspace->world, &mission};
    struct violations found = airspace_judge(&airspace, points, count);
    struct violation first = found.count ? found.items[0] : (struct violation){0};
    free(found.items);
    return first;
}

/* The middle leg is never exempt. */
static struct violation hovering_violation(const struct inspection *inspection, struct vec3 point)
{
    return first_violation(inspection, (struct vec3[]){point, point, point, point}, 4);
}

static struct range heights_at(struct inspection *inspection, const struct node *node)
{
    size_t work = 0;
    if (!corridor_open(&inspection->corridor, inspection->airspace, node, node, &work))
        return (struct range){INFINITY, -INFINITY};
    const struct vec2 *floor = inspection->corridor.floor.items,
                      *ceiling = inspection->corridor.ceiling.items;
    return (struct range){greater(floor[0].y, floor[inspection->corridor.floor.count - 1].y),
                          -greater(ceiling[0].y, ceiling[inspection->corridor.ceiling.count - 1].y)};
}

/* Gives a node as much room as it has, and an overhead one its lowest height. False if it fits nowhere. */
static bool fit_node(struct inspection *inspection, struct node *node)
{
    for (int tightness = 0; tightness < 4; tightness++) {
        node->room_m = tightness & 1 ? 0 : (float)inspection->airspace->band_room_m;
        node->has_no_side_room = tightness & 2;
        struct range range = range_within(heights_at(inspection, node), node_range(node));
        if (!range_is_empty(range)) {
            node->at.z = node_is_fixed(node) ? node->at.z : range.low;
            return true;
        }
    }
    return false;
}

static bool is_low(const struct inspection *inspection, struct vec3 point)
{
    double agl_m = agl_of(inspection->airspace, point),
           below_m = inspection->airspace->mission->limits.min_agl_m - agl_m;
    /* Even where min_agl allows it, no leg but a vertical one leaves a point that all but touches the ground.
     */
    return inspection->may_be_low &&
           (below_m > HEIGHT_SLACK_M / 2 || agl_m < ROOM_M / 2 ||
            (below_m > -HEIGHT_SLACK_M && hovering_violation(inspection, point).rule));
}

static struct violation take_off_violation(struct inspection *inspection, struct vec3 foot,
                                           struct node *overhead)
{
    *overhead = (struct node){foot, .kind = NODE_OVERHEAD};
    if (!fit_node(inspection, overhead)) {
        const struct airspace *airspace = inspection->airspace;
        double ground_m = foot.z - agl_of(airspace, foot);
        overhead->at.z = greater(lesser(ground_m + airspace->ceiling_agl_m, airspace->ceiling_z),
                                 ground_m + airspace->floor_agl_m);
    }
    return first_violation(inspection, (struct vec3[]){foot, overhead->at, overhead->at, overhead->at}, 4);
}

/* The free point over a place that is most like the blocked one: a take-off stays a take-off. */
static bool free_point_at(struct inspection *inspection, struct vec2 place, struct vec3 blocked,
                          struct vec3 *out)
{
    const struct airspace *airspace = inspection->airspace;
    struct node node = free_node(airspace, place, blocked.z), overhead;
    struct range range = heights_at(inspection, &node);
    if (range_is_empty(range))
        return false;
    *out = (struct vec3){place.x, place.y, clamp(blocked.z, range.low + SHIFT_M, range.high - SHIFT_M)};
    if (is_low(inspection, blocked)) {
        out->z += greater(agl_of(airspace, blocked), 0) - agl_of(airspace, *out);
        return !take_off_violation(inspection, *out, &overhead).rule;
    }
    return !hovering_violation(inspection, *out).rule;
}

static void find_nearest_free(struct inspection *inspection, struct vec3 blocked, const struct watch *watch,
                              struct fault *fault)
{
    double nearest_m = INFINITY, radius_m = 0;
    for (int ring = 0; ring < RINGS && radius_m < nearest_m && !watch_cancelled(watch); ring++) {
        for (int i = 0; i < (ring ? BEARINGS : 1); i++) {
            double angle = 2 * M_PI * i / BEARINGS;
            struct vec3 point;
            if (free_point_at(
                    inspection,
                    (struct vec2){blocked.x + radius_m * cos(angle), blocked.y + radius_m * sin(angle)},
                    blocked, &point) &&
                vec3_distance(point, blocked) < nearest_m) {
                nearest_m = vec3_distance(point, blocked);
                fault->nearest_free = point;
                fault->has_nearest_free = true;
            }
        }
        radius_m = greater(radius_m * RING_GROWTH, radius_m + 0.5);
    }
}

static void describe(const struct inspection *inspection, size_t stop, const struct violation *broken,
                     struct fault *fault)
{
    const struct mission *mission = inspection->airspace->mission;
    const struct limits *limits = &mission->limits;
    const char *rule = broken->rule;
    double agl_m = agl_of(inspection->airspace, mission->stops[stop]);
    if (agl_m < 0 && (strcmp(rule, "obstacle") == 0 || strcmp(rule, "min_agl") == 0)) {
        rule = "obstacle";
        mission_stop_blocked(mission, stop, fault, "is %.2f m under the ground. Give its height as agl.",
                             -agl_m);
    } else if (strcmp(rule, "min_agl") == 0) {
        mission_stop_blocked(
            mission, stop, fault,
            "is %.2f m above the ground, under min_agl (%g m). A route is lower only where it "
            "takes off and where it ends. Raise the point, or lower min_agl.",
            agl_m, limits->min_agl_m);
    } else if (strcmp(rule, "max_agl") == 0) {
        mission_stop_blocked(mission, stop, fault,
                             "needs a height %.2f m over max_agl (%g m). Lower the point, or raise max_agl.",
                             broken->amount, limits->max_agl_m);
    } else if (strcmp(rule, "max_amsl") == 0) {
        mission_stop_blocked(mission, stop, fault,
                             "needs a height %.2f m over max_amsl (%g m). Move the point, or raise max_amsl.",
                             broken->amount, limits->max_amsl_m);
    } else if (strcmp(rule, "radar") == 0) {
        mission_stop_blocked(mission, stop, fault, "is %.1f m inside the inner radius of radar %d. Move it.",
                             broken->amount, broken->index);
    } else if (strcmp(rule, "zone") == 0) {
        mission_stop_blocked(mission, stop, fault, "is %s zone %d, or its vertical leg is. Move it.",
                             mission->zones[broken->index].keep_in ? "outside keep-in" : "inside",
                             broken->index);
    } else if (broken->is_at_zone) {
        mission_stop_blocked(
            mission, stop, fault,
            "is within the margin (%g m) of the boundary of zone %d. Move it, or lower margin.",
            limits->margin_m, broken->index);
    } else {
        mission_stop_blocked(mission, stop, fault,
                             "has a void, or ground as high as the aircraft, within the margin (%g m). Move "
                             "it, or lower margin.",
                             limits->margin_m);
    }
    fault_set_cause(fault, rule);
}

/* A stop over the foot of a vertical leg is that leg's top, and a stop that is repeated counts once. */
static void add_anchor(struct nodes *anchors, struct node node)
{
    if (anchors->count && leg_is_vertical(anchors->items[anchors->count - 1].at, node.at)) {
        struct node *last = &anchors->items[anchors->count - 1];
        if (node.kind == NODE_OVERHEAD && last->kind != NODE_LOW_STOP)
            return;
        if (node.kind == NODE_STOP &&
            (last->kind == NODE_OVERHEAD || fabs(last->at.z - node.at.z) <= SAME_POINT_M)) {
            *last = node;
            return;
        }
        /* From one low point to another over it, the take-off is the landing. */
        if (node.kind == NODE_LOW_STOP && last->kind == NODE_OVERHEAD && last[-1].kind == NODE_LOW_STOP) {
            *last = node;
            return;
        }
    }
    PUSH(anchors, node);
}

static bool place_stop(struct airspace *airspace, struct inspection *inspection, size_t stop,
                       const struct watch *watch, struct fault *fault)
{
    struct node node = {airspace->mission->stops[stop], .kind = NODE_STOP}, overhead;
    if (isnan(agl_of(airspace, node.at))) {
        mission_stop_blocked(airspace->mission, stop, fault,
                             "is over a void, where the ground is unknown. Move it.");
        fault->code = FAULT_NO_TERRAIN_DATA;
        find_nearest_free(inspection, node.at, watch, fault);
        return false;
    }
    bool low = is_low(inspection, node.at);
    struct violation broken =
        low ? take_off_violation(inspection, node.at, &overhead) : hovering_violation(inspection, node.at);
    if (broken.rule) {
        describe(inspection, stop, &broken, fault);
        find_nearest_free(inspection, node.at, watch, fault);
        return false;
    }
    if (low)
        node = (struct node){node.at, .kind = NODE_LOW_STOP, .has_no_side_room = true};
    else
        fit_node(inspection, &node);
    if (low && stop > 0)
        add_anchor(&airspace->anchors, overhead);
    add_anchor(&airspace->anchors, node);
    if (low && stop == 0)
        add_anchor(&airspace->anchors, overhead);
    return true;
}

static bool is_at_edge(const struct terrain *terrain, struct vec3 point)
{
    for (int i = 0; i < 4; i++)
        if (!terrain_contains(terrain, (struct vec2){point.x + (i & 1 ? 4 : -4) * ROOM_M,
                                                     point.y + (i & 2 ? 4 : -4) * ROOM_M}))
            return true;
    return false;
}

bool airspace_place_stops(struct airspace *airspace, const struct watch *watch, struct fault *fault)
{
    const struct mission *mission = airspace->mission;
    struct inspection inspection = {airspace};
    bool placed = true;
    for (size_t stop = 0; placed && stop < mission->stop_count; stop++) {
        inspection.may_be_low = stop == 0 || stop + 1 == mission->stop_count;
        placed = place_stop(airspace, &inspection, stop, watch, fault);
        if (stop > 0)
            airspace->direct_m +=
                vec2_distance(vec3_xy(mission->stops[stop - 1]), vec3_xy(mission->stops[stop]));
        if (is_at_edge(airspace->world->terrain, mission->stops[stop]))
            airspace->edge_room_m = 0;
    }
    corridor_clear(&inspection.corridor);
    return placed;
}
