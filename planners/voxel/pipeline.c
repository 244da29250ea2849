/* A voxel mission: find the stops' cells, join each to the next, shorten, and meet the limits. */
#include "planners/voxel/pipeline.h"

#include "models/base/memory.h"
#include "planners/voxel/diagnose.h"
#include "planners/voxel/limits.h"
#include "planners/voxel/search/search.h"
#include "planners/voxel/shorten.h"

#define LEARNER_TIME_SHARE 0.75 /* of the time limit; the rest is kept for the fallback */
#define QUICK_SEARCH_EXPANSIONS 800
/* Mission files round positions to 1e-7 degrees, about a centimetre, and the route must stay clear. */
#define EXPORT_MARGIN_M 0.012

struct work {
    const struct plan_request *request;
    struct plan_result *result;
    struct scene scene;
    struct watch learner_watch;
    struct path airborne; /* one point for each stop */
    struct path path;     /* through them */
    bool keeps_limits;
    const struct grid *grid;
    size_t stretch; /* the stop that is being joined to the next */
};

static bool is_learning(const struct work *work)
{
    return work->result->planner != &search_planner;
}

/* After a learner has failed: hands the mission to exact search, if the request allows. */
static bool fall_back(struct work *work, struct fault *fault)
{
    if (!is_learning(work) || !work->request->fallback || watch_cancelled(work->scene.watch) ||
        (fault->code != FAULT_POLICY_FAILED && fault->code != FAULT_NOT_FOUND_IN_TIME))
        return false;
    work->result->planner = &search_planner;
    figures_set_flag(&work->result->stats, "fallback", true);
    if (watch_stopped(&work->learner_watch))
        figures_set_text(&work->result->stats, "stopped_by", "time_limit");
    return true;
}

static bool find_cells(struct work *work, const struct grid *grid, const struct cell anchors[2],
                       struct cell_path *cells, struct fault *fault)
{
    if (cell_equal(anchors[0], anchors[1])) {
        PUSH(cells, anchors[0]);
        return true;
    }
    struct grid_query query = {.grid = grid,
                               .start = anchors[0],
                               .goal = anchors[1],
                               .options = work->request->options,
                               .seed = work->request->seed + work->stretch,
                               .watch = is_learning(work) ? &work->learner_watch : work->scene.watch};
    if (!work->result->planner->find_cells(&query, cells, &work->result->stats, fault))
        return false;
    return !is_learning(work) || grid_path_joins(grid, cells, query.start, query.goal) ||
           fault_set(fault, FAULT_POLICY_FAILED, "The planner %s made an illegal move.",
                     work->result->planner->name);
}

/* Search finds out by itself that there is no path. A learner cannot, so it is only asked when there is one.
 */
static bool join_on_grid(struct work *work, const struct grid *grid, struct vec3 from, struct vec3 to,
                         struct cell_path *cells, struct fault *fault)
{
    const struct scene *scene = &work->scene;
    struct cell anchors[2];
    if (!is_learning(work) && scene_anchor(scene, grid, from, &anchors[0]) &&
        scene_anchor(scene, grid, to, &anchors[1])) {
        if (find_cells(work, grid, anchors, cells, fault))
            return true;
        if (fault->code != FAULT_NO_ROUTE)
            return false;
    }
    if (scene_connected_anchors(scene, grid, from, to, !is_learning(work), anchors))
        return find_cells(work, grid, anchors, cells, fault);
    return watch_check(scene->watch, fault) && fault_set(fault, FAULT_NO_ROUTE, "There is no route.");
}

static void add_cells(const struct grid *grid, const struct cell_path *cells, struct plan_result *result)
{
    result->grid_length_m += grid_path_length_m(grid, cells);
    for (size_t i = 0; i < cells->count; i++) {
        struct cell voxel = cell_shifted(cells->items[i], grid->half_step);
        if (!result->cells.count || !cell_equal(voxel, result->cells.items[result->cells.count - 1]))
            PUSH(&result->cells, voxel);
    }
}

/* A straight leg may fit through a place where no cell does. */
static bool may_fly_straight(const struct work *work, struct vec3 from, struct vec3 to,
                             const struct fault *fault)
{
    return fault->code == FAULT_NO_ROUTE && (work->grid->half_step || !scene_wants_half_step(&work->scene)) &&
           scene_leg_clear(&work->scene, from, to);
}

/* Whether finding the cells takes so long that thorough shortening adds little. */
static bool is_slow(const struct work *work)
{
    return is_learning(work) || scene_radius_matters(&work->scene) ||
           figures_number(&work->result->stats, "expansions") > QUICK_SEARCH_EXPANSIONS;
}

static bool add_stretch(struct work *work, const struct grid *costs, struct fault *fault)
{
    struct vec3 from = work->airborne.items[work->stretch], to = work->airborne.items[work->stretch + 1];
    struct cell_path cells = {0};
    bool joined = join_on_grid(work, costs, from, to, &cells, fault);
    if (!joined && may_fly_straight(work, from, to, fault)) {
        work->result->grid_length_m += vec3_distance(from, to);
        joined = true;
    }
    if (joined) {
        struct path path = {0};
        add_cells(work->grid, &cells, work->result);
        PUSH(&path, from);
        add_turning_points(work->grid, &cells, &path);
        PUSH(&path, to);
        shorten(&work->scene, is_slow(work), &path);
        for (size_t i = 1; i < path.count; i++)
            if (vec3_distance(path.items[i], work->path.items[work->path.count - 1]) > 0)
                PUSH(&work->path, path.items[i]);
        free(path.items);
    }
    free(cells.items);
    return joined && (!watch_cancelled(work->scene.watch) || watch_check(work->scene.watch, fault));
}

/* The part of the route between take-off and landing, with heights counted `height_factor` times. */
static bool join_stops(struct work *work, double height_factor, struct fault *fault)
{
    struct grid costs = height_factor == 1 ? *work->grid : grid_stretched(work->grid, height_factor);
    work->path.count = work->result->cells.count = 0;
    work->result->grid_length_m = 0;
    PUSH(&work->path, work->airborne.items[0]);
    for (work->stretch = 0; work->stretch + 1 < work->airborne.count; work->stretch++)
        if (!add_stretch(work, &costs, fault))
            return false;
    return true;
}

/* True, whether or not the path keeps the limits, unless the fault is set. */
static bool try_route(struct work *work, double height_factor, struct shortfall *shortfall,
                      struct fault *fault)
{
    const struct scene *scene = &work->scene;
    const struct mission *mission = work->request->mission;
    if (!join_stops(work, height_factor, fault))
        return false;
    if (mission_goes_nowhere(mission))
        work->path.count = 0; /* no need to take off */
    else
        limits_fit(scene, &work->airborne, &work->path);
    struct route whole = route_of_mission(scene->world, mission, &work->path);
    struct verifier verifier = verifier_of(scene->world, mission, RULES_OF_SHAPE | RULES_OF_TOTALS);
    struct violations found = {0};
    route_measure(&whole);
    if (isfinite(mission->limits.max_duration_s))
        route_time(scene->world, mission, scene->watch, &whole);
    if (!(work->keeps_limits = legs_verify(&verifier, &whole.legs, &found)))
        shortfall_note(shortfall, scene, &whole, &found);
    free(found.items);
    route_clear(&whole);
    return true;
}

/* Lengthens a take-off or landing toward a height, as far as there is room. Returns whether it did. */
static bool raise_vertical_leg(struct work *work, size_t stop, double height_m)
{
    struct vec3 *top = &work->airborne.items[stop];
    if (top->z == work->scene.mission.stops[stop].z)
        return false;
    for (double rise_m = height_m - top->z; rise_m > scene_cell_m(&work->scene) / 2; rise_m *= 0.8) {
        struct vec3 raised = {top->x, top->y, top->z + rise_m};
        if (scene_leg_clear(&work->scene, *top, raised)) {
            *top = raised;
            return true;
        }
    }
    return false;
}

/* From a floor between obstacles the only way out may be up. Whether a route is valid whose vertical legs
 * rise to the top of the one that failed. */
static bool try_higher_take_off(struct work *work, struct shortfall *shortfall)
{
    double highest_m = -INFINITY;
    for (size_t i = 0; i < work->path.count; i++)
        highest_m = greater(highest_m, work->path.items[i].z);
    size_t last = work->airborne.count - 1;
    struct vec3 first_top = work->airborne.items[0], last_top = work->airborne.items[last];
    bool raised = raise_vertical_leg(work, 0, highest_m);
    raised |= raise_vertical_leg(work, last, highest_m);
    struct fault of_the_detour;
    bool valid = raised && try_route(work, 1, shortfall, &of_the_detour) && work->keeps_limits;
    work->airborne.items[0] = first_top;
    work->airborne.items[last] = last_top;
    work->stretch = last;
    return valid;
}

/* Routes that keep their height are tried in turn when the shortest is too steep or too slow. */
static bool plan_on_grid(struct work *work, struct fault *fault)
{
    static const double height_factors[] = {1, 4, 30};
    const struct scene *scene = &work->scene;
    struct shortfall shortfall = {.is_exact = !is_learning(work)};
    for (size_t attempt = 0; attempt < COUNT(height_factors); attempt++) {
        if (!try_route(work, height_factors[attempt], &shortfall, fault))
            return false;
        if (work->keeps_limits)
            return true;
        if (is_learning(work) || watch_stopped(scene->watch))
            break;
        bool level_may_help = shortfall.level_may_help;
        if (attempt == 0 && shortfall.shape_is_broken && try_higher_take_off(work, &shortfall))
            return true;
        if (!level_may_help || watch_stopped(scene->watch))
            break;
    }
    shortfall_explain(&shortfall, scene, &work->airborne, fault);
    return false;
}

static bool plan_at_step(struct work *work, bool half_step, struct fault *fault)
{
    if (!(work->grid = scene_hold_grid(&work->scene, half_step, fault)))
        return false;
    bool planned = plan_on_grid(work, fault) || (fall_back(work, fault) && plan_on_grid(work, fault));
    world_release(work->scene.world, work->grid);
    if (planned && half_step)
        figures_set_flag(&work->result->stats, "half_step", true);
    return planned;
}

static bool is_cut_off(const struct work *work, const struct fault *fault)
{
    return fault->code == FAULT_NO_ROUTE && work->stretch + 1 < work->airborne.count;
}

/* A take-off or landing is as short as it can be, unless the next stop is straight above it, or the vehicle
 * cannot change height in any other way. */
static void lengthen_vertical_leg(struct work *work, size_t stop, size_t neighbour, double steepest_deg)
{
    struct vec3 *top = &work->airborne.items[stop], next = work->airborne.items[neighbour];
    struct vec3 level = {top->x, top->y, next.z};
    if (top->z != work->scene.mission.stops[stop].z && next.z > top->z &&
        (steepest_deg == 0 || vec3_distance(level, next) == 0) && scene_leg_clear(&work->scene, *top, level))
        *top = level;
}

/* Stops at the first that is blocked, and leaves work->stretch there. */
static bool find_airborne_stops(struct work *work)
{
    const struct scene *scene = &work->scene;
    work->airborne.count = 0;
    for (work->stretch = 0; work->stretch < scene->mission.stop_count; work->stretch++) {
        struct vec3 point;
        if (!scene_airborne(scene, work->stretch, &point))
            return false;
        PUSH(&work->airborne, point);
    }
    size_t last = work->airborne.count - 1;
    lengthen_vertical_leg(work, 0, 1, scene->mission.vehicle.max_climb_deg);
    lengthen_vertical_leg(work, last, last - 1, scene->mission.vehicle.max_descent_deg);
    return true;
}

static bool plan_at_any_step(struct work *work, struct fault *fault)
{
    return plan_at_step(work, false, fault) ||
           (fault->code == FAULT_NO_ROUTE && scene_wants_half_step(&work->scene) &&
            plan_at_step(work, true, fault));
}

static double first_radius_m(const struct world *world, const struct mission *mission)
{
    return mission->vehicle.radius_m + (world->frame ? EXPORT_MARGIN_M : 0);
}

/* On the Earth a route that can be exported is sought first, and one with no room to spare only then. */
static bool plan_route(struct work *work, struct fault *fault)
{
    struct scene *scene = &work->scene;
    scene->mission.vehicle.radius_m = first_radius_m(scene->world, work->request->mission);
    if (scene->world->frame && find_airborne_stops(work)) {
        if (plan_at_any_step(work, fault))
            return true;
        if (fault->code == FAULT_POLICY_FAILED ||
            (fault->code != FAULT_NO_ROUTE && watch_stopped(scene->watch)))
            return false;
    }
    scene->mission = *work->request->mission;
    if (!find_airborne_stops(work))
        return diagnose_blocked_stop(scene, work->stretch, fault);
    return plan_at_any_step(work, fault) ||
           (is_cut_off(work, fault) && diagnose_no_route(scene, work->stretch, fault));
}

bool voxel_plan(const struct plan_request *request, struct plan_result *result, struct fault *fault)
{
    struct work work = {.request = request,
                        .result = result,
                        .scene = {request->world, request->world->voxels, *request->mission, request->watch},
                        .learner_watch = *request->watch};
    result->planner = request->planner;
    if (is_learning(&work)) {
        figures_set_flag(&result->stats, "fallback", false);
        double now_s = clock_seconds();
        if (request->fallback && request->watch->deadline_s > now_s)
            work.learner_watch.deadline_s = now_s + LEARNER_TIME_SHARE * (request->watch->deadline_s - now_s);
    }
    bool planned = plan_route(&work, fault);
    if (planned && watch_stopped(request->watch))
        figures_set_text(&result->stats, "stopped_by", "time_limit");
    if (planned)
        PUSH(&result->in_the_air, work.path);
    else
        free(work.path.items);
    free(work.airborne.items);
    return planned;
}

/* A grid with its corners, one for a diagnosis, and two floods, each as large as the padding of its rows or
 * tiles makes it. */
static size_t grids_bytes(struct cell size)
{
    size_t in_rows = ((size_t)size.x / 64 + 1) * 64 * (size.y + 2) * (size.z + 2);
    size_t in_tiles = (size_t)(size.x + 15) * (size.y + 15) * (size.z + 15);
    return (4 * in_rows + in_tiles) / 8;
}

/* The search has ended before the limits are met, so the two share their memory. */
size_t voxel_working_bytes(const struct plan_request *request)
{
    struct scene scene = {request->world, request->world->voxels, *request->mission, request->watch};
    scene.mission.vehicle.radius_m = first_radius_m(scene.world, request->mission);
    struct cell size = scene.map->size;
    size_t bytes = grids_bytes(size);
    if (scene_wants_half_step(&scene)) {
        size = cell_add(size, size);
        bytes += grids_bytes(size);
    }
    size_t search_bytes = search_most_bytes(size), limits_bytes = limits_most_bytes(&scene.mission.vehicle);
    return bytes + (search_bytes > limits_bytes ? search_bytes : limits_bytes);
}

void voxel_prepare(const struct world *world)
{
    struct scene scene = {world, world->voxels, mission_defaults(WORLD_VOXELS), &(struct watch){0}};
    scene.mission.vehicle.radius_m = first_radius_m(world, &scene.mission);
    struct fault cannot_happen;
    world_release(world, scene_hold_grid(&scene, false, &cannot_happen));
}

const struct planner search_planner = {.name = "search",
                                       .world = WORLD_VOXELS,
                                       .plan = voxel_plan,
                                       .prepare = voxel_prepare,
                                       .working_bytes = voxel_working_bytes,
                                       .find_cells = search_find_cells};
