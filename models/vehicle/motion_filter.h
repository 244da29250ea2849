/* A Kalman filter for a position, a velocity and an unexplained acceleration that wanders at random. The
 * three axes have the same noise, so they share one covariance. */
#pragma once

#include "models/vehicle/quadrotor.h"

struct motion {
    struct vec3 position, velocity, acceleration;
};

struct motion_filter {
    struct motion mean;
    double pp, pv, pa, vv, va, aa; /* covariances of position, velocity and acceleration */
};

/* One control step on, under the motion's own acceleration and a known one. */
static inline void motion_advance(struct motion *motion, struct vec3 known_mps2)
{
    struct vec3 change = vec3_scale(vec3_add(motion->acceleration, known_mps2), CONTROL_STEP_S);
    motion->position =
        vec3_along(motion->position, vec3_along(motion->velocity, change, 0.5), CONTROL_STEP_S);
    motion->velocity = vec3_add(motion->velocity, change);
}

/* The deviations say how well the start is known. */
struct motion_filter motion_filter_at(struct motion start, double position_m, double velocity_mps,
                                      double acceleration_mps2);
/* wander is the deviation, in m/s^2, that the unexplained acceleration gains in a second. */
void motion_filter_predict(struct motion_filter *filter, struct vec3 known_mps2, double wander);
void motion_filter_correct(struct motion_filter *filter, struct vec3 position, double position_noise_m,
                           struct vec3 velocity, double velocity_noise_mps);
