#include "api/formats/json.h"
#include "api/jobs/mission_json.h"
#include "models/base/memory.h"
#include "models/route/timing.h"

enum { MOST_VIOLATIONS_SHOWN = 10000 };

static void set_number(json_t *object, const char *name, double number)
{
    json_object_set_new_nocheck(object, name, json_of_number(number));
}

static json_t *add_waypoint(const struct world *world, struct vec3 point, double time_s, json_t *waypoints)
{
    json_t *waypoint = position_to_json(world, point);
    json_object_set_new_nocheck(waypoint, "t", json_of_rounded(time_s, 3));
    json_array_append_new(waypoints, waypoint);
    return waypoint;
}

/* A waypoint tells of the leg that begins there, where that is not a line at the speed so far. */
static json_t *waypoints_to_json(const struct world *world, const struct route *route)
{
    json_t *waypoints = json_array(), *waypoint = add_waypoint(world, route->start, 0, waypoints);
    double speed_mps = 0;
    for (const struct leg *leg = route->legs.items; leg < route->legs.items + route->legs.count; leg++) {
        if (leg->kind == LEG_HOLD) {
            set_number(waypoint, "hold", json_get_number(waypoint, "hold", 0) + leg->hold_s);
            continue;
        }
        if (leg->kind != LEG_LINE)
            json_object_set_new_nocheck(waypoint, "leg", json_string(leg_kind_name(leg->kind)));
        if (leg->kind == LEG_ARC)
            set_number(waypoint, "turn", leg->turn_deg);
        if (leg->speed_mps && leg->speed_mps != speed_mps)
            set_number(waypoint, "speed", speed_mps = leg->speed_mps);
        waypoint = add_waypoint(world, leg->to, leg->start_s + leg->duration_s, waypoints);
    }
    return waypoints;
}

json_t *route_to_json(const struct world *world, const struct route *route, const char *id)
{
    json_t *object = json_pack("{ss* sb}", "id", id, "valid", route->valid);
    set_number(object, "length", route->length_m);
    set_number(object, "duration", route->duration_s);
    if (world->terrain) {
        set_number(object, "exposure", route->exposure);
        set_number(object, "mean_agl", route->mean_agl_m);
        set_number(object, "min_clearance", route->min_clearance_m);
    }
    json_object_set_new_nocheck(object, "takes_off", json_boolean(route_takes_off(route)));
    json_object_set_new_nocheck(object, "lands", json_boolean(route_lands(route)));
    json_object_set_new_nocheck(object, "waypoints", waypoints_to_json(world, route));
    return object;
}

static json_t *violation_to_json(const struct world *world, const struct violation *violation)
{
    json_t *object = json_pack(
        "{ss sI so so}", "rule", rule_name(violation->rule), "leg", (json_int_t)violation->leg, "position",
        position_to_json(world, violation->position), "amount", json_of_number(violation->amount));
    if (violation->is_at_zone) {
        set_number(object, "zone", violation->index);
        set_number(object, "from", violation->from_m);
        set_number(object, "to", violation->to_m);
    } else if (violation->rule == RULE_RADAR) {
        set_number(object, "radar", violation->index);
    }
    return object;
}

/* By leg, and within a leg as found. */
static int in_flight_order(const void *left, const void *right)
{
    const struct violation *a = *(const struct violation *const *)left,
                           *b = *(const struct violation *const *)right;
    return a->leg != b->leg ? (a->leg > b->leg) - (a->leg < b->leg) : (a > b) - (a < b);
}

json_t *violations_to_json(const struct world *world, const struct violations *violations)
{
    const struct violation **sorted = NEW(const struct violation *, violations->count);
    for (size_t i = 0; i < violations->count; i++)
        sorted[i] = &violations->items[i];
    qsort(sorted, violations->count, sizeof *sorted, in_flight_order);
    json_t *array = json_array();
    for (size_t i = 0; i < violations->count && i < MOST_VIOLATIONS_SHOWN; i++)
        json_array_append_new(array, violation_to_json(world, sorted[i]));
    free(sorted);
    return array;
}

/* Take-offs and landings are found from the points, so no waypoint can claim one. A stored route's points are
 * taken as they are. */
static bool read_waypoints(const struct world *world, const struct mission *mission, const json_t *waypoints,
                           bool is_stored, struct route *route, struct fault *fault)
{
    struct leg leg = {0};
    for (size_t i = 0; i < json_array_size(waypoints); i++) {
        const json_t *waypoint = json_array_get(waypoints, i);
        leg.to = (struct vec3){json_get_number(waypoint, "x", 0), json_get_number(waypoint, "y", 0),
                               json_get_number(waypoint, "z", 0)};
        if (!is_stored && !waypoint_from_json(world, waypoint, &leg.to, fault)) {
            fault_nest(fault, "/%zu", i);
            return false;
        }
        if (i == 0)
            route->start = leg.to;
        else if (leg.kind == LEG_FOLLOW_GROUND && !is_stored)
            route_follow_ground(route, world->terrain, leg);
        else
            route_add(route, leg);
        if (!route_is_within_limit(route, fault))
            return false;
        route_add_hold(route, json_get_number(waypoint, "hold", 0));
        leg.speed_mps = json_get_number(waypoint, "speed", leg.speed_mps);
        leg.turn_deg = json_get_number(waypoint, "turn", 0);
        bool follows = json_text_is(waypoint, "leg", leg_kind_name(LEG_FOLLOW_GROUND));
        leg.kind = follows ? LEG_FOLLOW_GROUND : leg.turn_deg ? LEG_ARC : LEG_LINE;
        if (follows && (!world->terrain || leg.turn_deg)) {
            fault_fill(fault, FAULT_INVALID_REQUEST, "",
                       "Only a leg over terrain, with no turn, follows the ground.");
            fault_nest(fault, "/%zu/leg", i);
            return false;
        }
    }
    route_find_landings(world, mission, route);
    return true;
}

bool route_from_waypoints(const struct world *world, const struct mission *mission, const json_t *waypoints,
                          struct route *route, struct fault *fault)
{
    return read_waypoints(world, mission, waypoints, false, route, fault);
}

bool stored_route_open(const struct job_context *context, const char *id, struct stored_route *stored,
                       struct fault *fault)
{
    *stored = (struct stored_route){0};
    stored->json = context->load_route(context, id, &stored->job, fault);
    if (!stored->json)
        return false;
    json_t *request = json_object_get(stored->job, "request");
    stored->world = job_open_map(context, request, fault);
    struct route *route = &stored->route;
    *route = (struct route){.valid = json_get_flag(stored->json, "valid"),
                            .exposure = json_get_number(stored->json, "exposure", 0),
                            .mean_agl_m = json_get_number(stored->json, "mean_agl", 0),
                            .min_clearance_m = json_get_number(stored->json, "min_clearance", 0)};
    if (!stored->world || !mission_from_json(stored->world, request, &stored->mission, fault) ||
        !read_waypoints(stored->world, &stored->mission, json_object_get(stored->json, "waypoints"), true,
                        route, fault))
        return false;
    route_measure(route);
    route->duration_s = json_get_number(stored->json, "duration", 0);
    return true;
}

void stored_route_close(const struct job_context *context, struct stored_route *stored)
{
    route_clear(&stored->route);
    mission_clear(&stored->mission);
    json_decref(stored->json);
    json_decref(stored->job);
    if (stored->world)
        context->close_map(context, stored->world);
    *stored = (struct stored_route){0};
}
