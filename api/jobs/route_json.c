#include <string.h>

#include "api/formats/json.h"
#include "api/jobs/mission_json.h"
#include "models/base/memory.h"

enum { MOST_VIOLATIONS_SHOWN = 10000 };

static void set_number(json_t *object, const char *name, double number)
{
    json_object_set_new_nocheck(object, name, json_of_number(number));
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
    } else if (route->cells.count) {
        set_number(object, "grid_length", route->grid_length_m);
    }
    json_object_set_new_nocheck(object, "takes_off", json_boolean(route->takes_off));
    json_object_set_new_nocheck(object, "lands", json_boolean(route->lands));
    json_object_set_new_nocheck(object, "waypoints", path_to_json(world, &route->waypoints));
    return object;
}

static json_t *violation_to_json(const struct world *world, const struct violation *violation)
{
    json_t *object =
        json_pack("{ss sI so so}", "rule", violation->rule, "leg", (json_int_t)violation->leg, "position",
                  position_to_json(world, violation->position), "amount", json_of_number(violation->amount));
    if (violation->is_at_zone) {
        set_number(object, "zone", violation->index);
        set_number(object, "from", violation->from_m);
        set_number(object, "to", violation->to_m);
    } else if (strcmp(violation->rule, "radar") == 0) {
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

static struct route route_from_json(const json_t *object)
{
    struct route route = {
        .valid = json_get_flag(object, "valid"),
        .takes_off = json_get_flag(object, "takes_off"),
        .lands = json_get_flag(object, "lands"),
        .length_m = json_get_number(object, "length", 0),
        .duration_s = json_get_number(object, "duration", 0),
        .exposure = json_get_number(object, "exposure", 0),
        .mean_agl_m = json_get_number(object, "mean_agl", 0),
        .min_clearance_m = json_get_number(object, "min_clearance", 0),
        .grid_length_m = json_get_number(object, "grid_length", 0),
    };
    const json_t *waypoints = json_object_get(object, "waypoints");
    for (size_t i = 0; i < json_array_size(waypoints); i++) {
        const json_t *point = json_array_get(waypoints, i);
        PUSH(&route.waypoints, (struct vec3){json_get_number(point, "x", 0), json_get_number(point, "y", 0),
                                             json_get_number(point, "z", 0)});
    }
    return route;
}

bool stored_route_open(const struct job_context *context, const char *id, struct stored_route *stored,
                       struct fault *fault)
{
    *stored = (struct stored_route){0};
    stored->json = context->load_route(context, id, &stored->job, fault);
    if (!stored->json)
        return false;
    stored->route = route_from_json(stored->json);
    json_t *request = json_object_get(stored->job, "request");
    stored->world = job_open_map(context, request, fault);
    return stored->world && mission_from_json(stored->world, request, &stored->mission, fault);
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
