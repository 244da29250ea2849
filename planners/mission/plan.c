#include "planners/planner.h"

#include "models/base/memory.h"
#include "models/base/parallel.h"
#include "planners/mission/choice.h"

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

static bool complete_routes(const struct plan_request *request, struct plan_result *result,
                            struct fault *fault)
{
    size_t count = result->in_the_air.count, withheld = 0;
    struct completion completion = {request, &result->in_the_air, NEW(struct route, count)};
    if (count == 1)
        complete_route(&completion, 0, 0);
    else
        parallel_for(request->watch, count, complete_route, &completion);
    for (size_t i = 0; i < count; i++)
        withheld += completion.routes[i].legs.count && !completion.routes[i].valid;
    if (request->world->terrain)
        figures_set(&result->stats, "withheld", (double)withheld);
    if (completion.was_cut)
        figures_set_text(&result->stats, "stopped_by", "time_limit");
    keep_pareto_set(completion.routes, count, &result->routes);
    free(completion.routes);
    if (watch_cancelled(request->watch))
        return watch_check(request->watch, fault);
    return result->routes.count ||
           fault_set(fault, FAULT_INTERNAL,
                     "The route of the planner %s did not pass the verifier, and was withheld.",
                     result->planner->name);
}

bool plan_mission(const struct plan_request *request, struct plan_result *result, struct fault *fault)
{
    double began_s = clock_seconds();
    *result = (struct plan_result){.planner = request->planner};
    if (request->planner->world != request->world->kind)
        return fault_at(fault, FAULT_INVALID_REQUEST, "/planner", "The planner %s does not plan on %s.",
                        request->planner->name, world_kind_name(request->world->kind));
    if (!request->planner->plan(request, result, fault) || !complete_routes(request, result, fault))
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
