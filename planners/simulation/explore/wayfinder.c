#include "planners/simulation/explore/wayfinder.h"

#include "models/base/memory.h"
#include "planners/voxel/shorten.h"

static bool no_route(struct fault *fault)
{
    return fault_set(fault, FAULT_NO_ROUTE, "There is no route.");
}

/* A policy walks from each end, and the shorter walk counts. One bad walk would turn the aircraft round. */
static bool find_cells(const struct wayfinder *wayfinder, struct grid_query query, struct cell_path *cells,
                       struct fault *fault)
{
    bool found = wayfinder->planner->find_cells(&query, cells, wayfinder->stats, fault);
    if (wayfinder->planner == &search_planner)
        return found;
    struct grid_query reversed = query;
    reversed.start = query.goal;
    reversed.goal = query.start;
    struct cell_path back = {0};
    if (!wayfinder->planner->find_cells(&reversed, &back, wayfinder->stats, fault) ||
        (found && grid_path_length_m(query.grid, cells) <= grid_path_length_m(query.grid, &back))) {
        free(back.items);
        return found;
    }
    REVERSE(&back);
    free(cells->items);
    *cells = back;
    return true;
}

static bool join(struct wayfinder *wayfinder, const struct grid *grid, const struct cell anchors[2],
                 struct path *way, struct fault *fault)
{
    struct grid_query query = {grid, anchors[0], anchors[1], wayfinder->options,
                               .watch = wayfinder->scene.watch};
    struct cell_path cells = {0};
    bool joined = cell_equal(query.start, query.goal);
    if (joined)
        PUSH(&cells, query.start);
    else
        joined = find_cells(wayfinder, query, &cells, fault);
    if (joined)
        add_turning_points(grid, &cells, way);
    free(cells.items);
    return joined;
}

static bool join_nearest(struct wayfinder *wayfinder, const struct grid *grid, struct vec3 from,
                         struct path *way, struct fault *fault)
{
    struct cell anchors[2];
    if (!scene_anchor(&wayfinder->scene, grid, from, &anchors[0]) ||
        !scene_anchor(&wayfinder->scene, grid, wayfinder->goal, &anchors[1]))
        return no_route(fault);
    return join(wayfinder, grid, anchors, way, fault);
}

/* Looking for connected cells is a search, so a policy gets no such help. */
static bool join_on(struct wayfinder *wayfinder, const struct grid *grid, struct vec3 from, struct path *way,
                    struct fault *fault)
{
    if (join_nearest(wayfinder, grid, from, way, fault))
        return true;
    if (fault->code != FAULT_NO_ROUTE || wayfinder->planner != &search_planner)
        return false;
    struct cell anchors[2];
    if (scene_connected_anchors(&wayfinder->scene, grid, from, wayfinder->goal, true, anchors))
        return join(wayfinder, grid, anchors, way, fault);
    return watch_check(wayfinder->scene.watch, fault) && no_route(fault);
}

static bool is_lost(const struct fault *fault)
{
    return fault->code == FAULT_NO_ROUTE || fault->code == FAULT_POLICY_FAILED;
}

/* A grid of half steps cannot be added to, so it is made afresh, and only when the usual one fails. */
static bool join_on_any_grid(struct wayfinder *wayfinder, struct vec3 from, struct path *way,
                             struct fault *fault)
{
    const struct scene *scene = &wayfinder->scene;
    if (join_on(wayfinder, wayfinder->chart->grid, from, way, fault))
        return true;
    if (!is_lost(fault) || !scene_wants_half_step(scene))
        return false;
    struct grid_plan plan = scene_grid_plan(scene, true);
    struct grid *grid = grid_planned(scene->map, &plan, scene->watch);
    bool joined = grid ? join_on(wayfinder, grid, from, way, fault) : watch_check(scene->watch, fault);
    grid_free(grid);
    return joined;
}

bool wayfinder_find(struct wayfinder *wayfinder, struct vec3 from, struct path *way, struct fault *fault)
{
    PUSH(way, from);
    bool found = join_on_any_grid(wayfinder, from, way, fault);
    if (!found && is_lost(fault) && wayfinder->planner != &search_planner) {
        fault->code = FAULT_POLICY_FAILED;
        if (!wayfinder->fallback)
            return false;
        wayfinder->planner = &search_planner;
        found = join_on_any_grid(wayfinder, from, way, fault);
    }
    PUSH(way, wayfinder->goal);
    return found ||
           (fault->code == FAULT_NO_ROUTE && scene_leg_clear(&wayfinder->scene, from, wayfinder->goal));
}

static double clearance_m(const struct voxel_map *map, struct vec3 point, double most_m)
{
    struct voxel_contact contact;
    return voxel_leg_contact(map, point, point, most_m, -INFINITY, &contact) ? contact.distance_m : most_m;
}

void wayfinder_tighten(const struct wayfinder *wayfinder, struct path *way)
{
    struct scene roomy = wayfinder->scene;
    double radius_m = roomy.mission.vehicle.radius_m, cell_m = scene_cell_m(&roomy);
    /* Shortcuts begin at cell centres, so they can keep no more than those do. */
    double wanted_m = scene_radius_matters(&roomy) ? 1.03 * radius_m : lesser(1.3 * radius_m, 0.49 * cell_m);
    wanted_m = clearance_m(roomy.map, wayfinder->goal, clearance_m(roomy.map, way->items[0], wanted_m));
    roomy.mission.vehicle.radius_m = greater(wanted_m, radius_m);
    shorten(&roomy, false, way);
}
