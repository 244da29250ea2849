/* The geometric controller: position and velocity errors give a thrust vector, and the attitude loop turns
 * the body's up axis toward it, with no Euler angles. It keeps no state between steps. */
#pragma once

#include "models/vehicle/aircraft.h"

#define GEOMETRIC_MAX_TILT_TANGENT 1.4

/* Where the aircraft should be now. Jerk may be left 0, at the cost of lag in quick turns. */
struct setpoint {
    struct vec3 position, velocity, acceleration, jerk;
    double yaw_rad; /* anticlockwise from +x */
};

struct geometric {
    double position_gain, velocity_gain, tilt_gain, rate_gain, yaw_gain, yaw_rate_gain;
    double max_rate_radps, lead_s, motor_boost;
    double drag_per_s, max_thrust_mps2;
    struct vec3 torque_share;      /* a rotor's thrust per mass, for 1 rad/s^2 about each axis */
    double squared_radps_per_mps2; /* of one rotor */
};

struct geometric geometric_for(const struct quadrotor *quadrotor);

/* The thrust per mass that gives an acceleration against weight, drag and the estimated disturbance. */
static inline struct vec3 geometric_thrust_for(const struct geometric *controller,
                                               const struct estimate *estimate, struct vec3 acceleration)
{
    struct vec3 thrust = vec3_along(vec3_sub(acceleration, estimate->disturbance_mps2), estimate->velocity,
                                    controller->drag_per_s);
    thrust.z += GRAVITY_MPS2;
    return thrust;
}

void geometric_track(const struct geometric *controller, const struct estimate *estimate,
                     const struct setpoint *setpoint, double command_radps[ROTOR_COUNT]);

/* The attitude loop alone. The thrust per mass is cut to what the aircraft can give, keeping its upward
 * part. heading is a level unit vector. */
void geometric_steer(const struct geometric *controller, const struct estimate *estimate,
                     struct vec3 thrust_mps2, struct vec3 jerk, struct vec2 heading,
                     double command_radps[ROTOR_COUNT]);
