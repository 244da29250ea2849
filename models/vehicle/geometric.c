#include "models/vehicle/geometric.h"

static const double least_thrust_mps2 = 2;    /* below it the rotors have no room to steer */
static const double max_yaw_share_mps2 = 0.3; /* yaw is weak, and must not starve the tilt */

struct geometric geometric_for(const struct quadrotor *quadrotor)
{
    double pace = quadrotor_agility(quadrotor);
    double lever = 2 * quadrotor->arm_m * quadrotor->mass_kg;
    double yaw_lever =
        ROTOR_COUNT * quadrotor->mass_kg * quadrotor->torque_coefficient / quadrotor->thrust_coefficient;
    /* Overdrives the motors so that they close this share of their gap in one step. */
    double closing_share = 0.65 * pace;
    double natural_share = -expm1(-CONTROL_STEP_S / greater(quadrotor->motor_lag_s, 1e-9));
    return (struct geometric){.position_gain = 10 * pace * pace,
                              .velocity_gain = 5 * pace,
                              .tilt_gain = 7.5 * pace,
                              .max_rate_radps = 5 * pace,
                              .rate_gain = 22 * pace,
                              .yaw_gain = 9 * pace * pace,
                              .yaw_rate_gain = 6 * pace,
                              .lead_s = 0.02 / pace,
                              .motor_boost = greater(closing_share / natural_share, 1),
                              .drag_per_s = quadrotor->drag_kgps / quadrotor->mass_kg,
                              .max_thrust_mps2 = quadrotor_thrust_to_weight(quadrotor) * GRAVITY_MPS2,
                              .torque_share = {quadrotor->inertia_kgm2.x / lever,
                                               quadrotor->inertia_kgm2.y / lever,
                                               quadrotor->inertia_kgm2.z / yaw_lever},
                              .squared_radps_per_mps2 = quadrotor->mass_kg / quadrotor->thrust_coefficient};
}

static struct vec3 within_reach(const struct geometric *controller, struct vec3 thrust)
{
    double most = 0.96 * controller->max_thrust_mps2;
    double upward = clamp(thrust.z, least_thrust_mps2, 0.98 * most);
    double room = lesser(upward * upward * GEOMETRIC_MAX_TILT_TANGENT * GEOMETRIC_MAX_TILT_TANGENT,
                         most * most - upward * upward);
    double level = thrust.x * thrust.x + thrust.y * thrust.y;
    double scale = level > room ? sqrt(room / level) : 1;
    return (struct vec3){thrust.x * scale, thrust.y * scale, upward};
}

/* Shares thrust and angular acceleration among the rotors. Where they saturate, tilt comes first. */
static void mix(const struct geometric *controller, const struct estimate *estimate, double thrust_mps2,
                struct vec3 spin_up_radps2, double command_radps[ROTOR_COUNT])
{
    double most = controller->max_thrust_mps2 / ROTOR_COUNT;
    double roll = spin_up_radps2.x * controller->torque_share.x;
    double pitch = spin_up_radps2.y * controller->torque_share.y;
    double spread = lesser(greater(fabs(roll), fabs(pitch)), most / 2);
    double mean = clamp(thrust_mps2 / ROTOR_COUNT, spread, most - spread);
    double yaw_room = lesser(max_yaw_share_mps2, lesser(mean, most - mean) - spread);
    double yaw = clamp(spin_up_radps2.z * controller->torque_share.z, -yaw_room, yaw_room);
    double shares[ROTOR_COUNT] = {[ROTOR_FRONT] = mean + yaw - pitch,
                                  [ROTOR_LEFT] = mean - yaw + roll,
                                  [ROTOR_BACK] = mean + yaw + pitch,
                                  [ROTOR_RIGHT] = mean - yaw - roll};
    for (int i = 0; i < ROTOR_COUNT; i++) {
        double wanted = sqrt(greater(shares[i], 0) * controller->squared_radps_per_mps2);
        command_radps[i] =
            estimate->rotors_radps[i] + controller->motor_boost * (wanted - estimate->rotors_radps[i]);
    }
}

void geometric_steer(const struct geometric *controller, const struct estimate *estimate,
                     struct vec3 thrust_mps2, struct vec3 jerk, struct vec2 heading,
                     double command_radps[ROTOR_COUNT])
{
    const struct axes *axes = &estimate->axes;
    struct vec3 thrust = axes_to_body(axes, within_reach(controller, thrust_mps2));
    double per_thrust = 1 / vec3_length(thrust);
    /* How fast the up axis should swing: toward the thrust, and along with the thrust's own motion. */
    struct vec3 lean = {thrust.x, thrust.y, 0}, drift = axes_to_body(axes, jerk);
    drift.z = 0;
    struct vec3 swing = vec3_along(vec3_scale(lean, controller->tilt_gain * per_thrust), drift,
                                   lesser(per_thrust, 1.3 / GRAVITY_MPS2));
    swing = vec3_capped(swing, controller->max_rate_radps);

    struct vec2 nose = vec3_xy(axes->forward);
    double yaw_error = vec2_cross(nose, heading);
    if (vec2_dot(nose, heading) < 0)
        yaw_error = copysign(1, yaw_error);

    struct vec3 rates = estimate->rates_radps;
    struct vec3 spin_up = {controller->rate_gain * (-swing.y - rates.x),
                           controller->rate_gain * (swing.x - rates.y),
                           controller->yaw_gain * yaw_error - controller->yaw_rate_gain * rates.z};
    mix(controller, estimate, thrust.z, spin_up, command_radps);
}

void geometric_track(const struct geometric *controller, const struct estimate *estimate,
                     const struct setpoint *setpoint, double command_radps[ROTOR_COUNT])
{
    /* A far setpoint is approached at a speed from which the aircraft can stop. */
    struct vec3 offset = vec3_capped(vec3_sub(setpoint->position, estimate->position), 1.5);
    struct vec3 acceleration = vec3_along(setpoint->acceleration, setpoint->jerk, controller->lead_s);
    acceleration = vec3_along(acceleration, offset, controller->position_gain);
    acceleration =
        vec3_along(acceleration, vec3_sub(setpoint->velocity, estimate->velocity), controller->velocity_gain);
    geometric_steer(controller, estimate, geometric_thrust_for(controller, estimate, acceleration),
                    setpoint->jerk, (struct vec2){cos(setpoint->yaw_rad), sin(setpoint->yaw_rad)},
                    command_radps);
}
