/* The check job: waypoints or a mission file from elsewhere, before the verifier. */
#include "api/formats/json.h"
#include "api/jobs/check_file.h"
#include "models/base/memory.h"

struct opened_check {
    const struct world *world;
    struct mission mission;
    struct route route;
    struct checked_file file;
    json_t *about_file;
};

static bool read_route(struct opened_check *check, const json_t *request, struct fault *fault)
{
    const json_t *waypoints = json_object_get(request, "waypoints"), *file = json_object_get(request, "file");
    if (!waypoints == !file)
        return fault_at(fault, FAULT_INVALID_REQUEST, "/waypoints",
                        "A check needs either waypoints or file.");
    bool read = file ? checked_file_read(check->world, file, &check->mission, &check->file, fault)
                     : path_from_json(check->world, waypoints, &check->route.waypoints, fault);
    if (!read)
        fault_nest(fault, file ? "/file" : "/waypoints");
    return read;
}

static void close_check(const struct job_context *context, struct opened_check *check)
{
    json_decref(check->about_file);
    checked_file_clear(&check->file);
    route_clear(&check->route);
    mission_clear(&check->mission);
    if (check->world)
        context->close_map(context, check->world);
}

static bool accept_check(const struct job_context *context, json_t *request, struct job_ticket *ticket,
                         struct fault *fault)
{
    struct opened_check check = {.world = job_open_map(context, request, fault)};
    bool accepted = check.world && mission_accept(check.world, request, &check.mission, fault) &&
                    (read_route(&check, request, fault) || fault->code == FAULT_NO_TERRAIN_DATA);
    if (accepted)
        job_ticket_add_map(ticket, json_get_text(request, "map"));
    close_check(context, &check);
    return accepted;
}

static bool verify(struct opened_check *check, const struct watch *watch, struct violations *found,
                   struct fault *fault)
{
    if (check->file.format)
        return checked_file_verify(check->world, &check->mission, &check->file, watch, &check->route, found,
                                   &check->about_file, fault);
    return route_verify(check->world, &check->mission, &check->route, watch, found, fault);
}

static void report(const struct job_context *context, const struct opened_check *check,
                   const struct violations *found, struct job_output *output)
{
    char id[ID_SIZE];
    job_route_id(context->job_id, 0, id);
    output->result =
        json_pack("{sb so sI sO* s[o]}", "valid", check->route.valid, "violations",
                  violations_to_json(check->world, found), "violation_count", (json_int_t)found->count,
                  "file", check->about_file, "routes", route_to_json(check->world, &check->route, id));
    output->summary =
        json_pack("{sb sI so}", "valid", check->route.valid, "violation_count", (json_int_t)found->count,
                  "length", json_of_rounded(check->route.length_m, 2));
}

static bool run_check(const struct job_context *context, json_t *request, struct job_output *output,
                      struct fault *fault)
{
    struct opened_check check = {.world = job_open_map(context, request, fault)};
    struct violations found = {0};
    bool judged = check.world && mission_from_json(check.world, request, &check.mission, fault) &&
                  read_route(&check, request, fault) && verify(&check, &context->watch, &found, fault);
    if (judged)
        report(context, &check, &found, output);
    else
        output->result = job_problem(fault, check.world);
    free(found.items);
    close_check(context, &check);
    return judged;
}

const struct job_kind check_job = {
    .name = "check", .schema = "CheckRequest", .accept = accept_check, .run = run_check};
