/* The upload job. All that can refuse does so before anything on the vehicle is changed. The fence goes
 * first, since PX4 checks a new mission against the fence that it has. */
#include <string.h>

#include "api/formats/json.h"
#include "api/jobs/export.h"
#include "api/mavlink/transfer.h"
#include "models/base/memory.h"

#define START_DISTANCE_MAX_M 30.0
/* A satellite fix and an elevation model may well differ by this much; a wrong datum or unit differs by more.
 */
#define TERRAIN_HEIGHT_TOLERANCE_M 10.0
#define VOXEL_HEIGHT_TOLERANCE_M 3.0
#define LEAST_HEIGHT_TOLERANCE_M 0.3 /* A parked vehicle's sensors stand above the ground. */
#define AT_THE_START_M 0.2

#define not_ready(fault, ...) fault_set((fault), FAULT_VEHICLE_NOT_READY, __VA_ARGS__)

struct upload {
    const json_t *request;
    struct export_source source;
    struct transfer transfer;
    struct itinerary itinerary;
    struct items own_fence;
    bool takes_fences, keeps_fence;
    /* From the ground where the vehicle stands to the route's first point in the air. */
    struct vec3 approach[3];
};

static bool check_disarmed(const struct upload *upload, struct fault *fault)
{
    return json_get_flag(upload->request, "force") || !link_report(upload->transfer.link).is_armed ||
           not_ready(
               fault,
               "The vehicle is armed, and a new mission may change its flight. Disarm it, or set force.");
}

static void locate_vehicle(struct upload *upload)
{
    const struct stored_route *stored = &upload->source.stored;
    struct vec3 first = stored->route.waypoints.items[stored->route.takes_off];
    struct vec2 place = {NAN, NAN};
    if (upload->transfer.vehicle.has_position && place_is_valid(upload->transfer.vehicle.place))
        frame_from_geodetic(stored->world->frame, &upload->transfer.vehicle.place, 1, &place);
    struct vec3 above = {place.x, place.y, first.z};
    upload->approach[0] = (struct vec3){place.x, place.y, ground_below(stored->world, above)};
    upload->approach[1] = above;
    upload->approach[2] = first;
}

static double distance_to_start_m(const struct upload *upload)
{
    return vec3_distance(upload->approach[1], upload->approach[2]);
}

/* The vehicle flies heights above sea level off by as much as it is wrong about its own. */
static bool check_height_error(const struct upload *upload, double error_m, struct fault *fault)
{
    const struct stored_route *stored = &upload->source.stored;
    double spare_m =
        greater(stored->world->terrain ? stored->route.min_clearance_m / 2 : 0, LEAST_HEIGHT_TOLERANCE_M);
    return fabs(error_m) <= spare_m || json_text_is(upload->request, "frame", "relative") ||
           not_ready(
               fault,
               "The vehicle reports a height %.1f m %s the map's ground, and would fly that much too %s, "
               "where the route can spare %.1f m. Upload with the frame relative.",
               fabs(error_m), error_m > 0 ? "above" : "below", error_m > 0 ? "low" : "high", spare_m);
}

static bool check_place(const struct upload *upload, struct fault *fault)
{
    const struct world *world = upload->source.stored.world;
    const struct vehicle_report *vehicle = &upload->transfer.vehicle;
    if (!vehicle->has_position)
        return not_ready(fault,
                         "The vehicle reports no position, so it may not be at the route's start. Wait for "
                         "a fix, or set force.");
    if (!(distance_to_start_m(upload) <= START_DISTANCE_MAX_M))
        return not_ready(
            fault,
            "The vehicle stands at %.7f, %.7f, %.0f m from the route's start, and may be %g m away at "
            "most. Move it, plan from there, or set force.",
            vehicle->place.lat_deg, vehicle->place.lon_deg, distance_to_start_m(upload),
            START_DISTANCE_MAX_M);
    double ground_m = upload->approach[0].z + frame_zero_amsl_m(world->frame);
    if (isnan(ground_m))
        return not_ready(fault,
                         "The map has no ground where the vehicle stands. Move it to the route's start, or "
                         "set force.");
    if (fabs(vehicle->amsl_m - ground_m) >
        (world->terrain ? TERRAIN_HEIGHT_TOLERANCE_M : VOXEL_HEIGHT_TOLERANCE_M))
        return not_ready(
            fault,
            "The vehicle reports a height of %.1f m above sea level, where the map's ground is at "
            "%.1f m, so it would fly at the wrong height. Wait for a better fix and check the map's "
            "heights; or set force, with the frame relative.",
            vehicle->amsl_m, ground_m);
    return check_height_error(upload, vehicle->amsl_m - ground_m, fault);
}

/* The first metres from where the vehicle really stands were never planned: they need only hit nothing. */
static bool check_approach(const struct upload *upload, struct fault *fault)
{
    const struct stored_route *stored = &upload->source.stored;
    struct mission bare = stored->mission;
    bare.vehicle = mission_defaults(stored->world->kind).vehicle;
    bare.vehicle.radius_m = stored->mission.vehicle.radius_m;
    bare.limits.min_agl_m = bare.limits.margin_m = 0;
    bare.limits.max_agl_m = INFINITY;
    struct judge judge = judge_open(stored->world, &bare, upload->transfer.watch);
    char words[80] = "";
    if (!judge_piece(&judge, upload->approach, 3) && judge.found.count)
        violation_in_words(judge.found.items, words, sizeof words);
    return judge_close(&judge, fault) &&
           (!words[0] ||
            not_ready(fault,
                      "The climb from where the vehicle stands to the route's start breaks %s. Move "
                      "the vehicle, plan from there, or set force.",
                      words));
}

static bool check_vehicle(struct upload *upload, struct fault *fault)
{
    if (upload->transfer.vehicle.autopilot == AUTOPILOT_OTHER)
        return not_ready(fault,
                         "The vehicle's autopilot is neither PX4 nor ArduPilot, and each numbers its items "
                         "in its own way.");
    locate_vehicle(upload);
    if (json_get_flag(upload->request, "force"))
        return true;
    if (upload->transfer.vehicle.has_wings)
        return not_ready(fault, "The vehicle has wings, and the take-off, corners and ending are verified "
                                "for a multicopter. Export the route and adapt it, or set force.");
    return check_disarmed(upload, fault) && check_place(upload, fault) && check_approach(upload, fault);
}

static bool respect_own_fence(struct upload *upload, struct fault *fault)
{
    struct stored_route *stored = &upload->source.stored;
    size_t first_shape = stored->mission.zone_count;
    if (!mission_add_fence(stored->world, &upload->own_fence, &stored->mission, fault))
        return not_ready(fault,
                         "The vehicle's own fence cannot be checked; replace_fence would remove it. %s",
                         fault->detail);
    struct judge judge = judge_open(stored->world, &stored->mission, upload->transfer.watch);
    bool ok = judge_piece(&judge, stored->route.waypoints.items, stored->route.waypoints.count);
    if (!ok && judge.found.count) {
        const struct violation *first = judge.found.items;
        fault_fill(
            fault, FAULT_VEHICLE_NOT_READY, "",
            "Leg %zu of the route crosses shape %d of the vehicle's own fence, or comes too near it. Plan "
            "with that fence among the zones, or set replace_fence.",
            first->leg, first->index - (int)first_shape + 1);
        fault_set_position(fault, first->position);
        fault_set_cause(fault, "zone");
    }
    if (first_shape)
        notes_add(&upload->itinerary.notes, "The vehicle keeps its own fence, so the mission's zones were "
                                            "not sent. Set replace_fence to send them.");
    return judge_close(&judge, fault) && ok;
}

static bool read_own_fence(struct upload *upload, struct fault *fault)
{
    upload->takes_fences = transfer_read(&upload->transfer, LIST_FENCE, &upload->own_fence, fault);
    if (!upload->takes_fences && !upload->transfer.is_unsupported)
        return false;
    if (!upload->takes_fences)
        notes_add(&upload->itinerary.notes,
                  "The vehicle neither shows nor takes a fence, so none was checked or sent.");
    upload->keeps_fence = upload->own_fence.count > 0 && !json_get_flag(upload->request, "replace_fence");
    return !upload->keeps_fence || respect_own_fence(upload, fault);
}

static bool make_itinerary(struct upload *upload, struct fault *fault)
{
    const struct export_options options = {
        .content = CONTENT_COMMANDS,
        .autopilot = upload->transfer.vehicle.autopilot,
        .frame = height_frame_named(json_get_text(upload->request, "frame")),
        .max_items = (size_t)json_get_number(upload->request, "max_items", 0),
        .wants_fence = upload->takes_fences && !upload->keeps_fence,
        /* ArduPilot would head from its climb straight for the next waypoint. */
        .visits_start = upload->transfer.vehicle.autopilot == AUTOPILOT_ARDUPILOT &&
                        !(distance_to_start_m(upload) <= AT_THE_START_M)};
    struct itinerary *itinerary = &upload->itinerary;
    if (!export_itinerary(&upload->source, &options, upload->transfer.watch, itinerary, fault))
        return false;
    /* Heights above home count from where the vehicle stands, which on a slope is not the start's height. */
    double stands_m = upload->approach[0].z + frame_zero_amsl_m(upload->source.stored.world->frame);
    double rise_m =
        distance_to_start_m(upload) <= START_DISTANCE_MAX_M ? itinerary->home.height_m - stands_m : NAN;
    struct items *items = &itinerary->items;
    for (size_t i = 0; i < items->count && !isnan(rise_m); i++)
        if (items->items[i].frame == FRAME_RELATIVE)
            items->items[i].height_m += round(rise_m * 100) / 100;
    if (options.autopilot == AUTOPILOT_ARDUPILOT) {
        PUSH(items, itinerary->home);
        memmove(items->items + 1, items->items, (items->count - 1) * sizeof *items->items);
        items->items[0] = itinerary->home;
    }
    return true;
}

static bool write_lists(struct upload *upload, struct fault *fault)
{
    struct transfer *transfer = &upload->transfer;
    const struct itinerary *itinerary = &upload->itinerary;
    bool sends_fence = !upload->keeps_fence && (itinerary->fence.count || upload->own_fence.count);
    transfer->progress_to =
        (double)itinerary->fence.count / (double)(itinerary->fence.count + itinerary->items.count);
    bool ok = !sends_fence || transfer_write(transfer, LIST_FENCE, &itinerary->fence, fault);
    const char *state = "Its mission is unchanged, but its fence may be incomplete";
    transfer->progress_from = transfer->progress_to;
    transfer->progress_to = 1;
    if (ok) {
        ok = transfer_write(transfer, LIST_MISSION, &itinerary->items, fault);
        state = sends_fence ? "It has the new fence, and may hold the old mission, the new or a mix"
                            : "It may hold the old mission, the new or a mix";
    }
    if (!ok)
        fault_fill(fault, fault->code, "", "%s %s: do not fly it until an upload succeeds.", fault->detail,
                   state);
    return ok;
}

static json_t *describe(const struct upload *upload)
{
    const struct itinerary *itinerary = &upload->itinerary;
    const char *new_fence = itinerary->fence.count ? "uploaded" : "none";
    return json_pack("{ss si sb ss si si so}", "autopilot", autopilot_traits(itinerary->autopilot)->name,
                     "items", (int)itinerary->items.count, "verified", true, "fence",
                     upload->keeps_fence ? "kept" : new_fence, "fence_items",
                     (int)(upload->keeps_fence ? upload->own_fence : itinerary->fence).count, "resent",
                     (int)upload->transfer.resent, "notes", notes_to_json(&itinerary->notes));
}

static bool open_upload(const struct job_context *context, struct upload *upload, struct fault *fault)
{
    upload->transfer.link = context->find_link(context, json_get_text(upload->request, "link"), fault);
    if (!upload->transfer.link)
        return fault_at(fault, fault->code, "/link", "%s", fault->detail);
    return (export_open(context, json_get_text(upload->request, "route"), &upload->source, fault) &&
            export_needs_earth(upload->source.stored.world, fault)) ||
           fault_at(fault, fault->code, "/route", "%s", fault->detail);
}

static bool accept_upload(const struct job_context *context, json_t *request, struct job_ticket *ticket,
                          struct fault *fault)
{
    struct upload upload = {request};
    bool ok = open_upload(context, &upload, fault);
    if (ok)
        job_ticket_add_map(ticket,
                           json_get_text(json_object_get(upload.source.stored.job, "request"), "map"));
    ticket->link = json_get_text(request, "link");
    stored_route_close(context, &upload.source.stored);
    return ok;
}

static bool run_upload(const struct job_context *context, json_t *request, struct job_output *output,
                       struct fault *fault)
{
    struct upload upload = {request, .transfer.watch = &context->watch};
    bool ok = open_upload(context, &upload, fault) &&
              link_claim(upload.transfer.link, !json_get_flag(request, "force"), &context->watch, fault);
    if (ok) {
        upload.transfer.vehicle = link_report(upload.transfer.link);
        ok = check_vehicle(&upload, fault) && read_own_fence(&upload, fault) &&
             make_itinerary(&upload, fault) && check_disarmed(&upload, fault) && write_lists(&upload, fault);
        link_release(upload.transfer.link);
    }
    output->result = ok ? describe(&upload) : job_problem(fault, upload.source.stored.world);
    if (ok)
        output->summary = json_pack("{sO sO sb}", "autopilot", json_object_get(output->result, "autopilot"),
                                    "items", json_object_get(output->result, "items"), "verified", true);
    free(upload.own_fence.items);
    itinerary_clear(&upload.itinerary);
    stored_route_close(context, &upload.source.stored);
    return ok;
}

const struct job_kind upload_job = {.name = "upload",
                                    .schema = "UploadRequest",
                                    .runs_once = true,
                                    .accept = accept_upload,
                                    .run = run_upload};
