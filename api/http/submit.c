/* From a request to a stored job. Nothing is stored unless all of it is accepted, an inline map included. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/formats/json.h"
#include "api/http/call.h"
#include "models/base/memory.h"

enum { SMALL_MAP_BYTES = 4 << 20 };

/* A context in which an inline map can be opened before it is stored. */
struct intake {
    struct job_context context;
    const struct api *api;
    char id[DIGEST_TEXT_SIZE];
    struct world *world; /* NULL unless the map is new */
    bool has_turn;
};

static const struct world *open_map(const struct job_context *context, const char *id, struct fault *fault)
{
    const struct intake *intake = (const struct intake *)context;
    return strcmp(id, intake->id) == 0 ? intake->world
                                       : intake->api->context.open_map(&intake->api->context, id, fault);
}

static void close_map(const struct job_context *context, const struct world *world)
{
    const struct intake *intake = (const struct intake *)context;
    if (world != intake->world)
        intake->api->context.close_map(&intake->api->context, world);
}

static bool build_map(struct intake *intake, json_t *map, struct fault *fault)
{
    TEMP_FAILURE_RETRY(sem_wait(intake->api->map_turns));
    intake->world = map_from_json(map, NULL, fault);
    intake->has_turn = intake->world && world_bytes(intake->world) > SMALL_MAP_BYTES;
    if (!intake->has_turn)
        sem_post(intake->api->map_turns);
    if (!intake->world)
        fault_nest(fault, "/map");
    intake->context.open_map = open_map;
    intake->context.close_map = close_map;
    return intake->world;
}

/* The id follows from the contents, so a map that is sent again is found, and not built again. */
static bool take_inline_map(struct intake *intake, json_t *request, struct fault *fault)
{
    json_t *map = json_object_get(request, "map");
    if (!json_is_object(map))
        return true;
    char *canonical = json_dumps(map, JSON_COMPACT | JSON_SORT_KEYS);
    digest_text(canonical, strlen(canonical), intake->id);
    free(canonical);
    if (!store_read_asset(intake->api->store, SHELF_MAPS, intake->id, NULL, NULL, fault)) {
        if (fault->code != FAULT_NOT_FOUND || !build_map(intake, map, fault))
            return false;
    }
    json_object_set_new(request, "map", json_string(intake->id));
    return true;
}

static bool measure_memory(const struct intake *intake, const struct job_ticket *ticket, int64_t *total,
                           struct fault *fault)
{
    const struct job_context *context = &intake->context;
    size_t bytes = ticket->working_bytes, budget = intake->api->memory_budget;
    for (size_t i = 0; i < ticket->maps.count; i++) {
        const struct world *world = context->open_map(context, ticket->maps.items[i], fault);
        if (!world)
            return false;
        bytes += world_bytes(world);
        context->close_map(context, world);
    }
    *total = (int64_t)bytes;
    return bytes <= budget ||
           fault_set(fault, FAULT_TOO_LARGE,
                     "The job may need %zu MB with its map, and all jobs together may use %zu MB. "
                     "Use a smaller or coarser map, or raise --memory.",
                     bytes >> 20, budget >> 20);
}

void api_link_lane(const struct api *api, const char *link, char lane[LANE_SIZE])
{
    snprintf(lane, LANE_SIZE, "link %s %s", api->process_tag, link);
}

static bool store_with_map(struct intake *intake, struct new_job *job, struct fault *fault)
{
    const struct api *api = intake->api;
    if (!intake->world)
        return store_add_job(api->store, job, fault);
    struct packed_map packed;
    map_pack(api, intake->id, "Inline map", intake->world, &packed);
    const struct world *adopted = api->adopt_map(api, intake->id, intake->world);
    intake->world = NULL;
    job->inline_map = &packed.asset;
    bool stored = store_add_job(api->store, job, fault);
    job->inline_map = NULL;
    api->context.close_map(&api->context, adopted);
    if (!stored)
        api->forget_map(api, intake->id);
    packed_map_clear(&packed);
    return stored;
}

static bool store_accepted(struct intake *intake, const struct submission *submission,
                           const struct job_kind *kind, const struct job_ticket *ticket, struct fault *fault)
{
    char lane[LANE_SIZE];
    if (ticket->link)
        api_link_lane(intake->api, ticket->link, lane);
    else
        snprintf(lane, sizeof lane, "%s", kind->is_background ? LANE_BACKGROUND : LANE_PLANNING);
    const char **maps = NEW(const char *, ticket->maps.count);
    for (size_t i = 0; i < ticket->maps.count; i++)
        maps[i] = ticket->maps.items[i];
    struct bytes request = {0};
    json_print(submission->request, &request);
    const char *name = json_get_text(submission->request, "name");
    struct new_job job = {.kind = kind->name,
                          .name = name ? name : "",
                          .request = request.data,
                          .lane = lane,
                          .runs_once = kind->runs_once,
                          .is_awaited = submission->is_awaited,
                          .maps = maps,
                          .map_count = ticket->maps.count,
                          .retry_key = submission->retry_key,
                          .body_hash = submission->body_hash,
                          .id = submission->id};
    bool stored =
        measure_memory(intake, ticket, &job.memory_bytes, fault) && store_with_map(intake, &job, fault);
    if (stored && submission->job)
        job_print(&(struct job_record){.id = *job.id,
                                       .created_us = job.created_us,
                                       .kind = job.kind,
                                       .status = "accepted",
                                       .name = job.name,
                                       .map = maps[0],
                                       .request = job.request},
                  submission->job);
    bytes_clear(&request);
    free(maps);
    return stored;
}

bool api_submit(const struct api *api, const struct submission *submission, struct fault *fault)
{
    struct intake intake = {.context = api->context, .api = api};
    struct job_ticket ticket = {0};
    const struct job_kind *kind = take_inline_map(&intake, submission->request, fault)
                                      ? job_accept(&intake.context, submission->request, &ticket, fault)
                                      : NULL;
    bool stored = kind && store_accepted(&intake, submission, kind, &ticket, fault);
    job_ticket_clear(&ticket);
    world_free(intake.world);
    if (intake.has_turn)
        sem_post(api->map_turns);
    return stored;
}
