/* The room that a mission leaves a trajectory: its rules of position, with a tube's size as the tolerance. */
#include "models/base/memory.h"
#include "models/route/trajectory/trajectory.h"
#include "models/route/verify.h"

#define STRAIGHT_TURN_DEG 0.01

static bool tube_holds(const void *context, const struct tube *tube)
{
    struct verifier verifier = *(const struct verifier *)context;
    verifier.tolerance = (struct tolerance){tube->sideways_m, tube->vertical_m};
    return leg_verify(&verifier, LEG_LINE, tube->a, tube->b, NULL);
}

/* Only the vertical leg itself is exempt at take-off and landing, and a straight mission keeps its track. */
static bool stops_between(const struct mission *mission, const struct leg *before, const struct leg *after)
{
    return before->kind == LEG_HOLD || leg_touches_ground(before) || leg_touches_ground(after) ||
           (mission->straight && turn_deg(vec3_xy(vec3_sub(before->to, before->from)),
                                          vec3_xy(vec3_sub(after->to, after->from))) > STRAIGHT_TURN_DEG);
}

bool trajectory_of_route(const struct world *world, const struct mission *mission, const struct route *route,
                         struct rates limits, const struct watch *watch, struct trajectory *trajectory,
                         struct fault *fault)
{
    struct verifier verifier = verifier_of(world, mission, RULES_OF_POSITION);
    struct path waypoints = route_path(route);
    struct pause *pauses = NEW(struct pause, waypoints.count);
    for (size_t i = 0; i < route->legs.count; i++) {
        const struct leg *leg = &route->legs.items[i];
        pauses[leg->waypoint].must_stop |= i > 0 && stops_between(mission, leg - 1, leg);
        pauses[leg->waypoint].hold_s += leg->hold_s;
        if (leg->speed_mps > 0)
            limits.speed_mps = lesser(limits.speed_mps, leg->speed_mps);
    }
    struct trajectory_plan plan = {&waypoints, limits, {tube_holds, &verifier}, .pauses = pauses};
    bool made = trajectory_through(&plan, watch, trajectory, fault);
    free(waypoints.items);
    free(pauses);
    return made;
}
