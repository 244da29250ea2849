/* A route becomes an itinerary in four steps: it is brought down to the ground at its ends, rounded, turned
 * into items, and flown on paper like any file from elsewhere. Only then are its corners given a radius. */
#include <stdint.h>
#include <string.h>

#include "api/jobs/export.h"
#include "models/base/memory.h"

/* A vehicle that is to stop is held for a second, and near: on PX4 a radius of 0 would mean 10 m. */
#define STOP_HOLD_S 1.0
#define STOP_RADIUS_M 0.3
#define LEAST_TAKE_OFF_M 0.05

struct exporter {
    const struct world *world;
    const struct export_source *source;
    struct export_options options;
    struct mission mission; /* shares the source's lists */
    struct itinerary *out;
    struct path path;
    bool takes_off, lands;
};

static void settle_frame(struct exporter *exporter)
{
    struct export_options *options = &exporter->options;
    struct bytes *notes = &exporter->out->notes;
    if (options->content == CONTENT_LINE)
        options->frame = FRAME_AMSL;
    if (options->frame == FRAME_TERRAIN &&
        (options->autopilot != AUTOPILOT_ARDUPILOT || exporter->world->voxels)) {
        options->frame = FRAME_AMSL;
        notes_add(notes, "Heights were converted from above terrain to above sea level: %s.",
                  exporter->world->voxels ? "a voxel map has no terrain" : "only ArduPilot follows terrain");
    }
    struct geodetic place = export_round_place(exporter->world, vec3_xy(exporter->path.items[0]));
    if (options->wants_geoid && options->frame == FRAME_AMSL &&
        !geoid_at(exporter->world, place, &(double){0}, &(struct fault){0})) {
        options->wants_geoid = false;
        options->frame = options->content == CONTENT_LINE ? FRAME_AMSL : FRAME_RELATIVE;
        notes_add(notes, "The EGM96 geoid is not installed, so heights are %s.",
                  options->content == CONTENT_LINE ? "only in the property amsl" : "above take-off");
    }
    if (options->frame == FRAME_RELATIVE)
        notes_add(notes,
                  "Heights count from take-off, so the vehicle must take off below the route's start.");
    if (options->frame == FRAME_TERRAIN)
        notes_add(notes,
                  "The vehicle follows the ground between waypoints, by its own terrain data or rangefinder; "
                  "that path was verified, but its exposure is not the route's.");
}

/* The limits on totals were set for the route, and not for the way to and from the ground. */
static void allow_for(struct exporter *exporter, struct vec3 from, struct vec3 to)
{
    exporter->mission.limits.max_length_m += vec3_distance(from, to);
    exporter->mission.limits.max_duration_s += leg_duration_s(&exporter->mission.vehicle, from, to);
}

static struct vec3 on_ground(const struct exporter *exporter, struct vec3 point)
{
    return (struct vec3){point.x, point.y, ground_below(exporter->world, point)};
}

static void add_take_off(struct exporter *exporter, struct judge *judge)
{
    struct path *path = &exporter->path;
    bool has_one = exporter->source->stored.route.takes_off;
    struct vec3 leg[] = {on_ground(exporter, path->items[has_one]), path->items[has_one]};
    bool has_height = leg[1].z - leg[0].z >= LEAST_TAKE_OFF_M;
    const char *reason = isnan(leg[0].z) ? "the floor below the start was not seen"
                         : has_height    ? "the climb from the ground to the start breaks "
                                         : "the route sets off along the ground";
    exporter->takes_off = has_height && judge_piece(judge, leg, 2);
    if (!exporter->takes_off) {
        char words[80] = "";
        if (judge->found.count)
            violation_in_words(judge->found.items, words, sizeof words);
        notes_add(&exporter->out->notes,
                  "No take-off is written: %s%s. Fly to the start before beginning the mission.", reason,
                  words);
        return;
    }
    allow_for(exporter, leg[0], path->items[0]);
    if (!has_one) {
        PUSH(path, leg[0]);
        memmove(path->items + 1, path->items, (path->count - 1) * sizeof *path->items);
    }
    path->items[0] = leg[0];
}

/* A goal at min_agl itself may be reached from straight above, and is still no landing. */
static void add_landing(struct exporter *exporter)
{
    struct vec3 *goal = &exporter->path.items[exporter->path.count - 1],
                ground = on_ground(exporter, goal[-1]);
    double agl_m = goal->z - ground.z;
    exporter->lands =
        exporter->source->stored.route.lands && goal[-1].z > goal->z &&
        (exporter->world->voxels || agl_m < greater(exporter->mission.limits.min_agl_m - 0.01, 0.01));
    if (exporter->lands && isnan(ground.z)) {
        exporter->lands = false;
        notes_add(
            &exporter->out->notes,
            "No landing is written: the floor below the goal was not seen. The vehicle holds at the goal.");
    }
    if (exporter->lands) {
        allow_for(exporter, *goal, ground);
        *goal = ground;
    }
}

static bool fits(const struct exporter *exporter, struct fault *fault)
{
    const struct export_options *options = &exporter->options;
    const struct autopilot_traits *traits = autopilot_traits(options->autopilot);
    size_t most = options->max_items ? options->max_items : traits->max_items;
    size_t count = exporter->path.count - exporter->takes_off + !exporter->source->leaves_speed +
                   (options->visits_start && exporter->takes_off) +
                   (options->autopilot == AUTOPILOT_ARDUPILOT);
    size_t waypoints = exporter->source->stored.route.waypoints.count;
    if (options->content != CONTENT_COMMANDS || count <= most)
        return true;
    return fault_set(
        fault, FAULT_TOO_LARGE,
        "The mission needs %zu items, and %s holds %zu. Plan again with limits.max_waypoints at %.0f "
        "or less, or give max_items if your vehicle holds more.",
        count, traits->title, most, greater((double)(most + waypoints) - (double)count, 2));
}

static void add_item(struct exporter *exporter, int command, struct item item)
{
    item.command = command;
    item.number = (int)exporter->out->items.count + 1;
    if (exporter->options.content == CONTENT_COMMANDS && command != COMMAND_SPEED) {
        item.params[0] = command == COMMAND_WAYPOINT ? STOP_HOLD_S : 0;
        item.params[1] = command == COMMAND_WAYPOINT ? STOP_RADIUS_M : 0;
        item.params[3] = NAN; /* The heading is left to the vehicle. */
    }
    item.agl_m = exporter->world->terrain ? item.on_map.z - ground_below(exporter->world, item.on_map) : NAN;
    item.geoid_m = NAN;
    if (exporter->options.wants_geoid)
        geoid_at(exporter->world, item.place, &item.geoid_m, &(struct fault){0});
    PUSH(&exporter->out->items, item);
}

static void make_items(struct exporter *exporter, const struct items *points)
{
    bool has_commands = exporter->options.content == CONTENT_COMMANDS;
    size_t next = exporter->takes_off, last = points->count - 1;
    if (has_commands && exporter->takes_off) {
        add_item(exporter, COMMAND_TAKE_OFF, points->items[next]);
        next += !exporter->options.visits_start;
    }
    if (has_commands && !exporter->source->leaves_speed)
        add_item(exporter, COMMAND_SPEED, (struct item){.params = {1, exporter->out->speed_mps, -1}});
    for (; next <= last; next++)
        add_item(exporter, next == last && exporter->lands ? COMMAND_LAND : COMMAND_WAYPOINT,
                 points->items[next]);
}

static double distance_to_corner_m(const struct flown *flown, size_t point, int step)
{
    size_t other = point + step;
    while (flown->points.items[other].is_between)
        other += step;
    return vec3_distance(flown->path.items[point], flown->path.items[other]);
}

/* The widest radius whose cut is clear, or 0. ArduPilot's multicopters have but one: their own. */
static double widest_cut_m(const struct exporter *exporter, struct judge *judge, const struct flown *flown,
                           size_t point)
{
    static const double radii_m[] = {10, 5, 2, 1, 0.5};
    double own_m = autopilot_traits(exporter->options.autopilot)->acceptance_radius_m;
    double most_m = lesser(distance_to_corner_m(flown, point, -1), distance_to_corner_m(flown, point, 1)) / 2;
    most_m = lesser(most_m, greater(2, exporter->out->speed_mps)); /* a second's flight */
    for (size_t i = 0; i < COUNT(radii_m); i++)
        if (radii_m[i] <= most_m && (exporter->options.autopilot == AUTOPILOT_PX4 || radii_m[i] == own_m) &&
            judge_cut(judge, flown, point, radii_m[i]))
            return radii_m[i];
    return 0;
}

static void open_corners(struct exporter *exporter, struct judge *judge, const struct flown *flown)
{
    size_t corners = 0, stops = 0;
    for (size_t i = 1; i + 1 < flown->path.count; i++) {
        const struct flown_point *point = &flown->points.items[i];
        struct item *item = &exporter->out->items.items[point->item - 1];
        if (point->is_between || item->command != COMMAND_WAYPOINT || point[1].touches_ground)
            continue;
        double cut_m = widest_cut_m(exporter, judge, flown, i);
        corners++;
        stops += cut_m == 0;
        if (cut_m > 0) {
            item->params[0] = 0;
            item->params[1] = cut_m;
        }
    }
    if (stops)
        notes_add(&exporter->out->notes,
                  "The vehicle stops for a second at %zu of %zu corners, which it may not cut.", stops,
                  corners);
    if (exporter->options.autopilot == AUTOPILOT_ARDUPILOT && stops < corners)
        notes_add(&exporter->out->notes, "Corners were verified for a WPNAV_RADIUS of 2 m or less.");
}

static bool fly_on_paper(struct exporter *exporter, struct judge *judge, struct fault *fault)
{
    struct flown flown = {0};
    struct route route = {0};
    struct violations found = {0};
    struct itinerary copy = *exporter->out; /* with notes of its own */
    copy.notes = (struct bytes){0};
    bool ok = flown_trace(exporter->world, &copy, &(struct flying_habits){exporter->options.content, 0, 0},
                          &flown, fault);
    if (ok)
        judge_flown(judge, &flown, &route, &found, NULL);
    if (ok && found.count) {
        char words[80];
        violation_in_words(found.items, words, sizeof words);
        ok = fault_set(fault, FAULT_INVALID_ROUTE, "As it would be flown, the leg to item %d breaks %s. %s",
                       flown.points.items[found.items->leg + 1].item, words,
                       exporter->options.frame == FRAME_TERRAIN
                           ? "Following the ground changes the legs: use the frame amsl."
                           : "Plan again with a little more room.");
        fault_set_position(fault, found.items->position);
    }
    if (ok && exporter->options.content == CONTENT_COMMANDS)
        open_corners(exporter, judge, &flown);
    bytes_clear(&copy.notes);
    free(found.items);
    route_clear(&route);
    flown_clear(&flown);
    return ok;
}

static bool round_into_items(struct exporter *exporter, struct judge *judge, struct fault *fault)
{
    struct vec3 start = exporter->path.items[0];
    double zero_amsl_m = frame_zero_amsl_m(exporter->world->frame),
           ground_z = ground_below(exporter->world, start);
    double home_m = round(((isnan(ground_z) ? start.z : ground_z) + zero_amsl_m) * 100) / 100;
    enum height_frame frame = exporter->options.frame;
    if (frame == FRAME_RELATIVE && isnan(ground_z))
        return fault_at(
            fault, FAULT_INVALID_REQUEST, "/frame",
            "The floor below the start was not seen, so heights cannot count from it. Use the frame "
            "amsl, or start above a floor that the scan shows.");
    struct items points = {0};
    if (!export_round(judge, &exporter->path, frame, (frame == FRAME_RELATIVE ? home_m : 0) - zero_amsl_m,
                      &points, fault))
        return false;
    exporter->out->home = (struct item){COMMAND_WAYPOINT, .frame = FRAME_AMSL, .place = points.items[0].place,
                                        .height_m = home_m};
    exporter->out->has_home = true;
    make_items(exporter, &points);
    free(points.items);
    return true;
}

static bool reach_the_ground(struct exporter *exporter, const struct watch *watch, struct fault *fault)
{
    if (exporter->options.content == CONTENT_LINE)
        return true;
    if (exporter->source->stored.route.length_m == 0)
        return fault_set(fault, FAULT_INVALID_REQUEST,
                         "The route's start is its goal, so there is nothing to fly.");
    struct judge judge = judge_open(exporter->world, &exporter->mission, watch);
    const struct vehicle *vehicle = &exporter->mission.vehicle;
    if (vehicle->min_leg_m > 0 || vehicle->max_turn_deg < 180 || vehicle->max_climb_deg < 90)
        notes_add(&exporter->out->notes, "The take-off, corners and ending are written for a multicopter, "
                                         "and were not verified for a fixed wing.");
    add_landing(exporter);
    add_take_off(exporter, &judge);
    return judge_close(&judge, fault) && fits(exporter, fault);
}

static bool build(struct exporter *exporter, struct mission *mission, const struct watch *watch,
                  struct fault *fault)
{
    settle_frame(exporter);
    if (!reach_the_ground(exporter, watch, fault))
        return false;
    if (exporter->options.wants_fence) {
        export_fence(exporter->world, mission, &exporter->path, exporter->out);
        if (!mission_add_fence(exporter->world, &exporter->out->fence, mission, fault))
            return false;
        exporter->mission.zones = mission->zones;
        exporter->mission.zone_count = mission->zone_count;
    }
    struct judge judge = judge_open(exporter->world, &exporter->mission, watch);
    exporter->mission.radars = judge.mission.radars; /* Exposure is not measured again. */
    exporter->mission.limits.max_waypoints = SIZE_MAX;
    bool ok = round_into_items(exporter, &judge, fault) && fly_on_paper(exporter, &judge, fault);
    return judge_close(&judge, fault) && ok;
}

bool export_itinerary(struct export_source *source, const struct export_options *options,
                      const struct watch *watch, struct itinerary *out, struct fault *fault)
{
    struct stored_route *stored = &source->stored;
    const struct path *path = &stored->route.waypoints;
    struct exporter exporter = {
        stored->world,
        source,
        *options,
        stored->mission,
        out,
        {memory_copy(path->items, path->count, sizeof *path->items), path->count, path->count}};
    out->autopilot = options->autopilot;
    out->speed_mps = stored->mission.vehicle.speed_mps;
    bool ok = export_needs_earth(stored->world, fault) && build(&exporter, &stored->mission, watch, fault);
    free(exporter.path.items);
    return ok;
}
