/* Flies an itinerary on paper, as a multicopter would. Each jump is taken once and then passed, so that every
 * leg of a loop is in the path. */
#include <stdio.h>

#include "api/jobs/check_file_place.h"
#include "models/base/memory.h"

/* How far the path may stray from a leg that follows the ground. */
#define FOLLOWING_TOLERANCE_M 0.25
/* How early a fixed wing turns, at about 15 m/s. It cannot stop. */
#define FIXED_WING_TURN_M 70.0
#define WAIT_MAX_S 1e9

enum { POINTS_MAX = 200000, STEPS_MAX = 2000000, CIRCLE_SIDES = 24 };
enum { LAST_NAVIGATION_COMMAND = 95, COMMAND_REGION_OF_INTEREST = 80, COMMAND_DELAY = 93 };
enum { COMMAND_SET_HOME = 179, COMMAND_JUMP_TO_TAG = 601 };

struct tracer {
    struct placing placing;
    const struct flying_habits *habits;
    struct flown *flown;
    const struct item *item;
    bool is_airborne;
    size_t steps; /* items and samples of the ground */
};

static struct vec3 last_point(const struct tracer *tracer)
{
    return tracer->flown->path.items[tracer->flown->path.count - 1];
}

static void add_point(struct tracer *tracer, struct vec3 point, struct flown_point facts)
{
    facts.item = tracer->item->number;
    PUSH(&tracer->flown->path, point);
    PUSH(&tracer->flown->points, facts);
}

static void move_to(struct tracer *tracer, struct vec3 point)
{
    if (vec3_distance(last_point(tracer), point) > VERIFY_SLACK)
        add_point(tracer, point, (struct flown_point){0});
}

/* Adds only the samples that a straight line from the last one added could not pass near enough. */
static void follow_ground(struct tracer *tracer, struct vec3 to)
{
    const struct terrain *terrain = tracer->placing.world->terrain;
    struct vec3 from = last_point(tracer), previous = from;
    double from_agl_m = from.z - terrain_ground(terrain, vec3_xy(from));
    double to_agl_m = to.z - terrain_ground(terrain, vec3_xy(to));
    double spacing_m = lesser(terrain->cell_m.x, terrain->cell_m.y) / 2;
    size_t count = (size_t)ceil(vec2_distance(vec3_xy(from), vec3_xy(to)) / spacing_m), anchor = 0;
    double least_slope = -INFINITY, most_slope = INFINITY;
    tracer->steps += count;
    for (size_t i = 1; i <= count; i++) {
        double share = (double)i / (double)count;
        struct vec3 sample = vec3_lerp(from, to, share);
        sample.z = terrain_ground(terrain, vec3_xy(sample)) + from_agl_m + share * (to_agl_m - from_agl_m);
        if (isnan(sample.z)) /* The verifier reports the void. */
            continue;
        double slope = (sample.z - last_point(tracer).z) / (double)(i - anchor);
        if (slope < least_slope || slope > most_slope) {
            add_point(tracer, previous, (struct flown_point){.is_between = true, .follows_ground = true});
            anchor = i - 1;
            slope = sample.z - previous.z;
            least_slope = -INFINITY;
            most_slope = INFINITY;
        }
        least_slope = greater(least_slope, slope - FOLLOWING_TOLERANCE_M / (double)(i - anchor));
        most_slope = lesser(most_slope, slope + FOLLOWING_TOLERANCE_M / (double)(i - anchor));
        previous = sample;
    }
}

static double cut_m(const struct tracer *tracer)
{
    const double *params = tracer->item->params;
    enum autopilot autopilot = tracer->placing.itinerary->autopilot;
    double own_m = tracer->habits->acceptance_radius_m,
           stated_m = params[1] > 0 ? lesser(params[1], 10000) : 0;
    if (tracer->placing.itinerary->is_fixed_wing)
        return greater(stated_m, isnan(own_m) ? FIXED_WING_TURN_M : own_m);
    if (isnan(own_m))
        own_m = autopilot_traits(autopilot)->acceptance_radius_m;
    if (params[0] >= 1 ||
        (tracer->item->command != COMMAND_WAYPOINT && tracer->item->command != COMMAND_SPLINE))
        return 0;
    if (autopilot == AUTOPILOT_ARDUPILOT) /* Copter ignores the item's radius, and Plane heeds it. */
        return greater(stated_m, own_m);
    return stated_m > 0 ? stated_m : own_m;
}

static bool locate(const struct tracer *tracer, struct vec3 *point)
{
    if (tracer->habits->content == CONTENT_LINE || item_has_place(tracer->item))
        return placing_xy(&tracer->placing, tracer->item, point);
    *point = tracer->flown->path.count ? last_point(tracer) : tracer->placing.home;
    return tracer->flown->path.count || placing_needs_home(&tracer->placing, tracer->item);
}

static struct vec3 at_height(struct vec3 point, double z)
{
    return (struct vec3){point.x, point.y, z};
}

/* On voxels the floor is looked for from above, since home may have been rounded into it. */
static bool find_launch_point(const struct tracer *tracer, struct vec3 *point)
{
    const struct world *world = tracer->placing.world;
    *point = tracer->placing.home;
    point->z += world->voxels ? world->voxels->resolution.z / 2 : 0;
    return placing_needs_home(&tracer->placing, tracer->item) &&
           placing_ground(&tracer->placing, tracer->item, point);
}

/* A mission with no take-off is still started from the ground. */
static void note_approach(struct tracer *tracer, struct vec3 first)
{
    struct vec3 ground;
    if (find_launch_point(tracer, &ground))
        PUSH(&tracer->flown->side_paths,
             (struct side_path){{ground, at_height(ground, first.z), first},
                                .name = "The way from home to the first waypoint, put down to leg 0,"});
    else
        notes_add(&tracer->placing.itinerary->notes,
                  "Home is not on the map, so the way from there to the first waypoint was not checked.");
}

static void circle_round(struct tracer *tracer, struct vec3 centre, double radius_m)
{
    for (int i = 0; i <= CIRCLE_SIDES; i++) {
        double angle = 2 * M_PI * i / CIRCLE_SIDES;
        move_to(tracer, vec3_add(centre, (struct vec3){radius_m * cos(angle), radius_m * sin(angle), 0}));
    }
    move_to(tracer, centre);
}

static bool fly_to(struct tracer *tracer)
{
    const struct item *item = tracer->item;
    struct vec3 point;
    if (!locate(tracer, &point) || !placing_z(&tracer->placing, item, &point))
        return false;
    bool is_first = tracer->flown->path.count == 0;
    bool follows = !is_first && item->frame == FRAME_TERRAIN && tracer->habits->content == CONTENT_COMMANDS;
    if (is_first && tracer->habits->content != CONTENT_LINE)
        note_approach(tracer, point);
    if (!is_first && !tracer->is_airborne)
        add_point(tracer, at_height(last_point(tracer), point.z),
                  (struct flown_point){.touches_ground = true});
    if (follows)
        follow_ground(tracer, point);
    add_point(tracer, point, (struct flown_point){.cut_m = cut_m(tracer), .follows_ground = follows});
    tracer->is_airborne = true;
    double radius_m = fabs(item->params[item->command == COMMAND_LOITER_TO_HEIGHT ? 1 : 2]);
    if (item->command > COMMAND_WAYPOINT && item->command <= COMMAND_LOITER_TO_HEIGHT &&
        item->command != COMMAND_TAKE_OFF && radius_m > 1)
        circle_round(tracer, point, lesser(radius_m, 100000));
    return true;
}

/* Both autopilots climb where they stand. PX4 then goes to the item's place, which ArduPilot ignores. */
static bool take_off(struct tracer *tracer)
{
    if (tracer->is_airborne)
        return fly_to(tracer);
    struct vec3 top;
    if (tracer->flown->path.count == 0) {
        if (item_has_place(tracer->item) && !placing_xy(&tracer->placing, tracer->item, &top))
            return false;
        if (!find_launch_point(tracer, &top))
            return false;
        add_point(tracer, top, (struct flown_point){0});
    }
    top = last_point(tracer);
    if (!placing_z(&tracer->placing, tracer->item, &top))
        return false;
    add_point(tracer, top, (struct flown_point){.touches_ground = true});
    tracer->is_airborne = true;
    if (tracer->placing.itinerary->autopilot == AUTOPILOT_ARDUPILOT)
        return true;
    struct vec3 point;
    if (!locate(tracer, &point))
        return false;
    move_to(tracer, at_height(point, top.z));
    return true;
}

static bool land_at(struct tracer *tracer, struct vec3 point)
{
    point.z = last_point(tracer).z;
    move_to(tracer, point);
    if (!placing_ground(&tracer->placing, tracer->item, &point))
        return false;
    add_point(tracer, point, (struct flown_point){.touches_ground = true});
    tracer->is_airborne = false;
    return true;
}

/* Both autopilots prefer a rally point that is nearer than home. */
static void note_rally_point(struct tracer *tracer)
{
    const struct items *rally_points = &tracer->placing.itinerary->rally_points;
    struct vec3 from = last_point(tracer), nearest = tracer->placing.home, point;
    const struct item *chosen = NULL;
    for (size_t i = 0; i < rally_points->count; i++)
        if (placing_xy(&tracer->placing, &rally_points->items[i], &point) &&
            vec2_distance(vec3_xy(from), vec3_xy(point)) < vec2_distance(vec3_xy(from), vec3_xy(nearest))) {
            nearest = point;
            chosen = &rally_points->items[i];
        }
    nearest.z = from.z;
    struct vec3 ground = nearest;
    if (chosen && placing_ground(&tracer->placing, chosen, &ground))
        PUSH(&tracer->flown->side_paths, (struct side_path){{from, nearest, ground},
                                                            tracer->flown->path.count - 1,
                                                            "A return to the nearest rally point"});
}

static bool return_to_launch(struct tracer *tracer)
{
    struct itinerary *itinerary = tracer->placing.itinerary;
    if (!placing_needs_home(&tracer->placing, tracer->item))
        return false;
    double height_m = tracer->habits->return_height_m;
    if (isnan(height_m))
        height_m = tracer->habits->content == CONTENT_WAYLINE
                       ? clamp(tracer->item->params[0], 0, 20000)
                       : autopilot_traits(itinerary->autopilot)->return_height_m;
    struct vec3 from = last_point(tracer);
    move_to(tracer, at_height(from, greater(from.z, tracer->placing.home.z + height_m)));
    note_rally_point(tracer);
    notes_add(&itinerary->notes, "Item %d returns to launch in a straight line, %.0f m above home.",
              tracer->item->number, last_point(tracer).z - tracer->placing.home.z);
    tracer->flown->returns_to_launch = true;
    return land_at(tracer, tracer->placing.home);
}

static bool perform(struct tracer *tracer)
{
    const struct item *item = tracer->item;
    struct vec3 point;
    switch (item->command) {
    case COMMAND_SPLINE:
        if (!tracer->habits->straightens_curves)
            return fault_at(tracer->placing.fault, FAULT_INVALID_REQUEST, "/straight",
                            "Item %d is reached on a curve whose shape only the autopilot knows. Make its "
                            "legs straight, or set `straight` to check them as if they were.",
                            item->number);
        notes_add(&tracer->placing.itinerary->notes,
                  "Curved legs were checked as straight ones, which the vehicle will leave.");
        return fly_to(tracer);
    case COMMAND_WAYPOINT:
    case COMMAND_LOITER_FOREVER:
    case COMMAND_LOITER_TURNS:
    case COMMAND_LOITER_TIME:
    case COMMAND_LOITER_TO_HEIGHT:
        return fly_to(tracer);
    case COMMAND_TAKE_OFF:
    case COMMAND_VTOL_TAKE_OFF:
        return take_off(tracer);
    case COMMAND_LAND:
    case COMMAND_VTOL_LAND:
        return !tracer->is_airborne || (locate(tracer, &point) && land_at(tracer, point));
    case COMMAND_RETURN:
        return !tracer->is_airborne || return_to_launch(tracer);
    case COMMAND_REGION_OF_INTEREST:
    case COMMAND_DELAY:
        return true;
    default:
        if (item->command > LAST_NAVIGATION_COMMAND && item->command != COMMAND_SET_HOME &&
            item->command != COMMAND_JUMP_TO_TAG)
            return true;
        return fault_set(tracer->placing.fault, FAULT_INVALID_REQUEST,
                         "Item %d has command %d, which changes the flight in a way that cannot be checked.",
                         item->number, item->command);
    }
}

static bool find_target(struct tracer *tracer, size_t *index)
{
    const struct items *items = &tracer->placing.itinerary->items;
    for (*index = 0; *index < items->count; ++*index, tracer->steps++)
        if (items->items[*index].number == tracer->item->params[0])
            return true;
    return fault_set(tracer->placing.fault, FAULT_INVALID_REQUEST,
                     "Item %d jumps to item %g, which the file does not have.", tracer->item->number,
                     tracer->item->params[0]);
}

static void count_time_off_the_path(struct tracer *tracer)
{
    const struct item *item = tracer->item;
    const double *params = item->params;
    int command = item->command;
    if ((command == COMMAND_WAYPOINT || command == COMMAND_SPLINE || command == COMMAND_LOITER_TIME ||
         command == COMMAND_DELAY) &&
        params[0] > 0)
        tracer->flown->waiting_s += lesser(params[0], WAIT_MAX_S);
    if ((command == COMMAND_JUMP && (params[1] < 0 || params[1] > 1)) ||
        (command == COMMAND_LOITER_TURNS && params[0] > 1))
        tracer->flown->repeating = item;
}

static bool walk(struct tracer *tracer, bool *was_reached)
{
    struct itinerary *itinerary = tracer->placing.itinerary;
    for (size_t i = 0; i < itinerary->items.count && !tracer->flown->returns_to_launch;) {
        tracer->item = &itinerary->items.items[i];
        bool jumps = tracer->item->command == COMMAND_JUMP && tracer->item->params[1] != 0 && !was_reached[i];
        was_reached[i++] = true;
        count_time_off_the_path(tracer);
        if (jumps)
            notes_add(&itinerary->notes,
                      "Each jump was taken once and then passed, however often it repeats.");
        if (!(jumps ? find_target(tracer, &i) : perform(tracer)))
            return false;
        if (tracer->flown->path.count > POINTS_MAX || ++tracer->steps > STEPS_MAX)
            return fault_set(tracer->placing.fault, FAULT_TOO_LARGE,
                             "With its jumps and its legs that follow the ground, the mission is too long to "
                             "check. Split it.");
    }
    return tracer->flown->path.count >= 2 || fault_set(tracer->placing.fault, FAULT_INVALID_REQUEST,
                                                       "The file has fewer than two points to fly to.");
}

bool flown_trace(const struct world *world, struct itinerary *itinerary, const struct flying_habits *habits,
                 struct flown *out, struct fault *fault)
{
    struct tracer tracer = {{world, itinerary, fault}, habits, out};
    size_t count = itinerary->items.count;
    bool *was_reached = NEW(bool, count);
    placing_find_home(&tracer.placing, habits);
    bool ok = walk(&tracer, was_reached);
    for (size_t i = 0, first = 0; ok && i < count; i++) {
        if (was_reached[i])
            first = i + 1;
        else if (i + 1 == count || was_reached[i + 1])
            notes_add(&itinerary->notes, "Items %d to %d are never reached, and were not checked.",
                      itinerary->items.items[first].number, itinerary->items.items[i].number);
    }
    free(was_reached);
    return ok;
}

void flown_clear(struct flown *flown)
{
    free(flown->path.items);
    free(flown->points.items);
    free(flown->side_paths.items);
    *flown = (struct flown){0};
}
