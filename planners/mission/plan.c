#include "planners/planner.h"

#include "models/base/memory.h"

static const struct planner *const planners[] = {&search_planner, &qlearning_planner, &dqn_planner,
                                                 &rnsga2_planner};

void planners_prepare(const struct world *world)
{
    for (size_t i = 0; i < COUNT(planners); i++)
        if (planners[i]->world == world->kind && planners[i]->prepare)
            planners[i]->prepare(world);
}

bool plan_mission(const struct plan_request *request, struct plan_result *result, struct fault *fault)
{
    double began_s = clock_seconds();
    *result = (struct plan_result){.planner = request->planner};
    if (request->planner->world != request->world->kind)
        return fault_at(fault, FAULT_INVALID_REQUEST, "/planner", "The planner %s does not plan on %s.",
                        request->planner->name, world_kind_name(request->world->kind));
    if (!request->planner->plan(request, result, fault))
        return false;
    bool valid = result->recommended < result->routes.count;
    for (size_t i = 0; i < result->routes.count; i++)
        valid &= result->routes.items[i].valid;
    if (!valid)
        return fault_set(fault, FAULT_INTERNAL,
                         "The route of the planner %s did not pass the verifier, and was withheld.",
                         result->planner->name);
    figures_set(&result->stats, "planning_ms", round(1e7 * (clock_seconds() - began_s)) / 1e4);
    return true;
}

void plan_result_clear(struct plan_result *result)
{
    routes_clear(&result->routes);
    figures_clear(&result->stats);
}
