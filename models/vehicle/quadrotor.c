#include "models/vehicle/quadrotor.h"

enum { PHYSICS_STEPS = 4 };
static const double physics_step_s = CONTROL_STEP_S / PHYSICS_STEPS;
/* Nothing in the model damps a tumbling body. It spins up no further than the steps can follow. */
static const double max_rate_radps = 100;

struct quadrotor quadrotor_defaults(void)
{
    return (struct quadrotor){.mass_kg = 0.65,
                              .arm_m = 0.23,
                              .body_radius_m = 0.23,
                              .inertia_kgm2 = {0.0075, 0.0075, 0.013},
                              .thrust_coefficient = 3.13e-5,
                              .torque_coefficient = 7.5e-7,
                              .max_rotor_radps = 319.15,
                              .motor_lag_s = 0.05,
                              .drag_kgps = 0.15};
}

double quadrotor_hover_radps(const struct quadrotor *quadrotor)
{
    return sqrt(quadrotor->mass_kg * GRAVITY_MPS2 / (ROTOR_COUNT * quadrotor->thrust_coefficient));
}

double quadrotor_thrust_to_weight(const struct quadrotor *quadrotor)
{
    return pow(quadrotor->max_rotor_radps / quadrotor_hover_radps(quadrotor), 2);
}

double quadrotor_top_speed_mps(const struct quadrotor *quadrotor)
{
    double spare_share = lesser(0.7, 0.6 * (quadrotor_thrust_to_weight(quadrotor) - 1));
    return spare_share * quadrotor->mass_kg * GRAVITY_MPS2 / greater(quadrotor->drag_kgps, 1e-9);
}

double quadrotor_agility(const struct quadrotor *quadrotor)
{
    double spare_share = clamp(quadrotor_thrust_to_weight(quadrotor) - 1, 0, 1);
    double torque_nm = quadrotor->arm_m * quadrotor->mass_kg * GRAVITY_MPS2 / 2 * spare_share;
    double spin_up_radps2 = torque_nm / greater(quadrotor->inertia_kgm2.x, quadrotor->inertia_kgm2.y);
    double motor_share = 0.06 / greater(quadrotor->motor_lag_s, 0.06);
    return clamp(sqrt(lesser(spin_up_radps2 / 80, 1) * motor_share), 0.15, 1);
}

struct quadrotor_state quadrotor_hovering(const struct quadrotor *quadrotor, struct vec3 position,
                                          double yaw_rad, struct vec3 wind_mps)
{
    struct vec3 force = vec3_scale(wind_mps, -quadrotor->drag_kgps);
    force.z = greater(force.z + quadrotor->mass_kg * GRAVITY_MPS2, 1e-6);
    double thrust_n = vec3_length(force);
    double rotor_radps = sqrt(thrust_n / (ROTOR_COUNT * quadrotor->thrust_coefficient));
    struct quadrotor_state state = {.position = position,
                                    .attitude = quaternion_facing(vec3_scale(force, 1 / thrust_n), yaw_rad)};
    for (int i = 0; i < ROTOR_COUNT; i++)
        state.rotors_radps[i] = lesser(rotor_radps, quadrotor->max_rotor_radps);
    return state;
}

/* The mean of exp(-t) for t from 0 to span. */
static double mean_decay(double span)
{
    return span > 0 ? -expm1(-span) / span : 1;
}

struct dynamics dynamics_of(const struct quadrotor *quadrotor)
{
    struct vec3 inertia = quadrotor->inertia_kgm2;
    double lags = physics_step_s / greater(quadrotor->motor_lag_s, 1e-12);
    double drag_per_s = quadrotor->drag_kgps / quadrotor->mass_kg;
    double lever = quadrotor->thrust_coefficient * quadrotor->arm_m;
    return (struct dynamics){
        .max_rotor_radps = quadrotor->max_rotor_radps,
        .rotor_decay = exp(-lags),
        .rotor_mean_decay = mean_decay(lags),
        .lift = quadrotor->thrust_coefficient / quadrotor->mass_kg,
        .drag_per_s = drag_per_s,
        .velocity_step_s = physics_step_s * mean_decay(physics_step_s * drag_per_s),
        .torque_gain = {lever / inertia.x, lever / inertia.y, quadrotor->torque_coefficient / inertia.z},
        .coupling = {(inertia.y - inertia.z) / inertia.x, (inertia.z - inertia.x) / inertia.y,
                     (inertia.x - inertia.y) / inertia.z}};
}

/* What the rotors do in each physics step. The stages below each run through all the steps, which keeps their
 * chains of dependent arithmetic short enough for a processor to overlap. */
struct drive {
    double squares[PHYSICS_STEPS];
    double roll[PHYSICS_STEPS], pitch[PHYSICS_STEPS], yaw[PHYSICS_STEPS]; /* rad/s^2 */
};

static inline void spin_rotors(const struct dynamics *dynamics, double rotors_radps[ROTOR_COUNT],
                               const double command_radps[ROTOR_COUNT], struct drive *drive)
{
    double squared[ROTOR_COUNT][PHYSICS_STEPS];
    for (int i = 0; i < ROTOR_COUNT; i++) {
        double target = clamp(command_radps[i], 0, dynamics->max_rotor_radps), gap = rotors_radps[i] - target;
#pragma GCC unroll 4
        for (int step = 0; step < PHYSICS_STEPS; step++) {
            double mean = target + gap * dynamics->rotor_mean_decay;
            squared[i][step] = mean * mean;
            gap *= dynamics->rotor_decay;
        }
        rotors_radps[i] = target + gap;
    }
    for (int step = 0; step < PHYSICS_STEPS; step++) {
        double lengthwise = squared[ROTOR_FRONT][step] + squared[ROTOR_BACK][step];
        double crosswise = squared[ROTOR_LEFT][step] + squared[ROTOR_RIGHT][step];
        drive->squares[step] = lengthwise + crosswise;
        drive->roll[step] =
            dynamics->torque_gain.x * (squared[ROTOR_LEFT][step] - squared[ROTOR_RIGHT][step]);
        drive->pitch[step] =
            dynamics->torque_gain.y * (squared[ROTOR_BACK][step] - squared[ROTOR_FRONT][step]);
        drive->yaw[step] = dynamics->torque_gain.z * (lengthwise - crosswise);
    }
}

/* Euler's equations. */
static inline struct vec3 spin_up(struct vec3 coupling, struct vec3 driven, struct vec3 rates)
{
    return (struct vec3){driven.x + coupling.x * rates.y * rates.z, driven.y + coupling.y * rates.z * rates.x,
                         driven.z + coupling.z * rates.x * rates.y};
}

/* Gives the up axis at the start and after each step. */
static inline void turn(const struct dynamics *dynamics, struct quadrotor_state *state,
                        const struct drive *drive, struct vec3 ups[PHYSICS_STEPS + 1])
{
    struct vec3 rates = state->rates_radps, midway[PHYSICS_STEPS];
    for (int step = 0; step < PHYSICS_STEPS; step++) {
        struct vec3 driven = {drive->roll[step], drive->pitch[step], drive->yaw[step]};
        midway[step] = vec3_along(rates, spin_up(dynamics->coupling, driven, rates), physics_step_s / 2);
        rates = vec3_along(rates, spin_up(dynamics->coupling, driven, midway[step]), physics_step_s);
    }
    if (vec3_dot(rates, rates) <= max_rate_radps * max_rate_radps)
        state->rates_radps = rates;
    else
        for (int step = 0; step < PHYSICS_STEPS; step++)
            midway[step] = state->rates_radps;

    struct quaternion q = state->attitude;
    ups[0] = quaternion_up(q);
    for (int step = 0; step < PHYSICS_STEPS; step++) {
        q = quaternion_turned(q, vec3_scale(midway[step], physics_step_s));
        ups[step + 1] = quaternion_up(q);
    }
    double scale = 1 / sqrt((q.w * q.w + q.x * q.x) + (q.y * q.y + q.z * q.z));
    state->attitude = (struct quaternion){q.w * scale, q.x * scale, q.y * scale, q.z * scale};
}

void dynamics_step(const struct dynamics *dynamics, struct quadrotor_state *state,
                   const double command_radps[ROTOR_COUNT], struct vec3 wind_mps)
{
    struct drive drive;
    struct vec3 ups[PHYSICS_STEPS + 1];
    spin_rotors(dynamics, state->rotors_radps, command_radps, &drive);
    turn(dynamics, state, &drive, ups);

    struct vec3 steady = vec3_scale(wind_mps, dynamics->drag_per_s), velocity = state->velocity, sum = {0};
    steady.z -= GRAVITY_MPS2;
    for (int step = 0; step < PHYSICS_STEPS; step++) {
        struct vec3 lifted =
            vec3_along(steady, vec3_add(ups[step], ups[step + 1]), dynamics->lift / 2 * drive.squares[step]);
        struct vec3 acceleration = vec3_along(lifted, velocity, -dynamics->drag_per_s);
        struct vec3 next_velocity = vec3_along(velocity, acceleration, dynamics->velocity_step_s);
        sum = vec3_add(sum, vec3_add(velocity, next_velocity));
        velocity = next_velocity;
    }
    state->position = vec3_along(state->position, sum, physics_step_s / 2);
    state->velocity = velocity;
}
