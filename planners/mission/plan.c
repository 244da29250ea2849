#include "planners/planner.h"

#include "models/base/memory.h"
#include "models/base/parallel.h"
#include "models/route/timing.h"
#include "planners/mission/choice.h"

#define ROUNDING_SHARE 0.002
#define ROUNDING_S 0.5

enum { MOST_RETRIES = 3 };

static const struct planner *const planners[] = {&search_planner, &qlearning_planner, &dqn_planner,
                                                 &rnsga2_planner};

void planners_prepare(const struct world *world)
{
    for (size_t i = 0; i < COUNT(planners); i++)
        if (planners[i]->world == world->kind && planners[i]->prepare)
            planners[i]->prepare(world);
}

struct completion {
    const struct plan_request *request;
    const struct paths *paths;
    struct route *routes;
    atomic_bool has_route, was_cut;
};

/* Past the deadline, one route is enough. */
static void complete_route(void *context, size_t number, int thread_index)
{
    (void)thread_index;
    struct completion *completion = context;
    const struct plan_request *request = completion->request;
    if (number > 0 && completion->has_route && watch_stopped(request->watch)) {
        completion->was_cut = true;
        return;
    }
    struct route *route = &completion->routes[number];
    struct fault ignored; /* only a cancel fails it */
    *route = route_of_mission(request->world, request->mission, &completion->paths->items[number]);
    if (route_verify(request->world, request->mission, route, request->watch, NULL, &ignored) && route->valid)
        completion->has_route = true;
}

/* Rounding for a mission file changes the duration a little. */
static double usable_duration_s(const struct plan_request *request)
{
    double most_s = request->mission->limits.max_duration_s;
    return request->world->frame ? most_s * (1 - ROUNDING_SHARE) - ROUNDING_S : most_s;
}

static double lower_bound_s(const struct mission *mission, const struct route *route)
{
    double sum_s = 0;
    for (size_t i = 0; i < route->legs.count; i++)
        sum_s += leg_duration_s(&mission->vehicle, route->legs.items[i].from, route->legs.items[i].to);
    return sum_s;
}

/* Keeps the routes that are valid and leave time for rounding. *quickest is of those that are only too slow.
 */
static void complete_routes(const struct plan_request *request, struct plan_result *result,
                            struct route *quickest)
{
    size_t count = result->in_the_air.count, withheld = 0;
    struct completion completion = {request, &result->in_the_air, NEW(struct route, count)};
    if (count == 1)
        complete_route(&completion, 0, 0);
    else
        parallel_for(request->watch, count, complete_route, &completion);
    for (struct route *route = completion.routes; route < completion.routes + count; route++) {
        if (route->duration_s <= usable_duration_s(request)) {
            withheld += route->legs.count && !route->valid;
            continue;
        }
        if (!quickest->legs.count || route->duration_s < quickest->duration_s) {
            route_clear(quickest);
            *quickest = route_copy(route);
        }
        route->valid = false;
    }
    if (request->world->terrain)
        figures_set(&result->stats, "withheld", (double)withheld);
    if (completion.was_cut)
        figures_set_text(&result->stats, "stopped_by", "time_limit");
    keep_pareto_set(completion.routes, count, &result->routes);
    free(completion.routes);
}

static bool explain_no_route(const struct plan_request *request, const struct plan_result *result,
                             const struct route *quickest, struct fault *fault)
{
    if (!quickest->legs.count)
        return fault_set(fault, FAULT_INTERNAL,
                         "The route of the planner %s did not pass the verifier, and was withheld.",
                         result->planner->name);
    fault_fill(
        fault, FAULT_NOT_FOUND_IN_TIME, "/limits/max_duration",
        "No route was found within max_duration (%g s). With the autopilot's acceleration, corners, take-off "
        "and landing, the quickest takes %.6g s. Raise that limit, or the vehicle's speed.",
        request->mission->limits.max_duration_s, quickest->duration_s);
    fault_set_cause(fault, rule_name(RULE_MAX_DURATION));
    fault_set_position(fault, route_end(quickest));
    return false;
}

/* Planners know only a lower bound on a leg's time. If their routes are too slow for the autopilot, they are
 * asked again with a limit that is tighter by what was missing. */
static bool find_routes(const struct plan_request *request, struct plan_result *result, struct fault *fault)
{
    struct mission tighter = *request->mission;
    struct plan_request attempt = *request;
    struct route quickest = {0};
    bool planned = request->planner->plan(request, result, fault);
    attempt.mission = &tighter;
    for (int retry = 1; planned; retry++) {
        complete_routes(request, result, &quickest);
        if (result->routes.count || !quickest.legs.count || retry > MOST_RETRIES ||
            watch_stopped(request->watch))
            break;
        tighter.limits.max_duration_s =
            lesser(tighter.limits.max_duration_s, lower_bound_s(&tighter, &quickest)) -
            retry * (quickest.duration_s - usable_duration_s(request));
        struct plan_result again = {.planner = request->planner};
        bool is_new = request->planner->plan(&attempt, &again, fault);
        plan_result_clear(is_new ? result : &again);
        if (!is_new)
            break;
        *result = again;
    }
    if (!result->routes.count && quickest.valid) {
        PUSH(&result->routes, quickest);
        quickest = (struct route){0};
    }
    planned = planned && (!watch_cancelled(request->watch) || watch_check(request->watch, fault)) &&
              (result->routes.count || explain_no_route(request, result, &quickest, fault));
    route_clear(&quickest);
    return planned;
}

bool plan_mission(const struct plan_request *request, struct plan_result *result, struct fault *fault)
{
    double began_s = clock_seconds();
    *result = (struct plan_result){.planner = request->planner};
    if (request->planner->world != request->world->kind)
        return fault_at(fault, FAULT_INVALID_REQUEST, "/planner", "The planner %s does not plan on %s.",
                        request->planner->name, world_kind_name(request->world->kind));
    if (!find_routes(request, result, fault))
        return false;
    result->recommended = recommend(request->mission, &result->routes);
    figures_set(&result->stats, "planning_ms", round(1e7 * (clock_seconds() - began_s)) / 1e4);
    return true;
}

void plan_result_clear(struct plan_result *result)
{
    for (size_t i = 0; i < result->in_the_air.count; i++)
        free(result->in_the_air.items[i].items);
    free(result->in_the_air.items);
    free(result->cells.items);
    routes_clear(&result->routes);
    figures_clear(&result->stats);
    *result = (struct plan_result){0};
}
