/* Turns a way through partly unknown space into a setpoint for each control step.
 *
 * The trajectory runs all the way to the goal, through unseen space too. Its horizon is the time up to which
 * it keeps the radius from all that is unseen or blocked. It is flown on a clock of its own, whose pace falls
 * as the horizon nears, so that the clock can always stop before it at a bounded braking. A new trajectory
 * takes over only if that stays true. So a late or failed plan costs time, and never safety. */
#pragma once

#include "models/route/trajectory/trajectory.h"
#include "models/vehicle/geometric.h"
#include "planners/simulation/explore/wayfinder.h"

struct navigator {
    struct wayfinder wayfinder;
    struct rates limits;
    double braking_mps2;

    struct trajectory trajectory;
    double clock_s, pace, horizon_s;
    bool has_conflict;        /* an obstacle was found on it, beyond the horizon */
    size_t checked_obstacles; /* the chart's count when it was last checked */
    bool awaits_voxel;
    struct cell awaited; /* the unseen voxel that holds the horizon back */
    struct setpoint setpoint;
};

/* Follows a take-off or landing leg, from rest. It is no longer than the radius, and needs no looking. */
void navigator_fly_vertically(struct navigator *navigator, struct vec3 from, struct vec3 to);
/* Call it after each scan. It finds conflicts, or moves the horizon on. */
void navigator_review(struct navigator *navigator);
/* Plans again from the setpoint's state. *taken_over is false if no safe curve leads onto the new way yet; at
 * rest one always does. Fails as wayfinder_find() does. */
bool navigator_replan(struct navigator *navigator, bool *taken_over, struct fault *fault);
/* Moves the setpoint on by a control step, and waits for an aircraft at this position that lags far behind.
 */
void navigator_advance(struct navigator *navigator, struct vec3 position);
/* Where the sensor should look from this position. */
struct vec3 navigator_gaze(const struct navigator *navigator, struct vec3 position);

static inline bool navigator_at_rest(const struct navigator *navigator)
{
    return vec3_length(navigator->setpoint.velocity) < 1e-3 &&
           vec3_length(navigator->setpoint.acceleration) < 0.05;
}

static inline bool navigator_finished(const struct navigator *navigator)
{
    return navigator->clock_s >= navigator->trajectory.duration_s;
}
