#include "api/jobs/flight_cause.h"

#include <stdio.h>

#include "models/base/memory.h"

/* The follower trains with less of a spread than this in each trait. */
static const double familiar_ratio = 1.7;
/* Up to this error the aircraft was where it was told to be. */
static const double tracking_error_m = 0.1;

enum { TRAIT_COUNT = 4 };

/* What the follower feels of an aircraft. Its commands are shares of the hovering speed, so size drops out.
 */
static void traits_of(const struct quadrotor *quadrotor, double traits[TRAIT_COUNT])
{
    struct vec3 gain = dynamics_of(quadrotor).torque_gain;
    double squared_hover = pow(quadrotor_hover_radps(quadrotor), 2);
    traits[0] = gain.x * squared_hover;
    traits[1] = gain.y * squared_hover;
    traits[2] = gain.z * squared_hover;
    traits[3] = greater(quadrotor->motor_lag_s, 0.03); /* quicker motors do no harm */
}

static void blame_model(const struct quadrotor *quadrotor, char *words, size_t size)
{
    static const char *const names[] = {"response in roll", "response in pitch", "response in yaw",
                                        "motor lag"};
    struct quadrotor known = quadrotor_defaults();
    double own[TRAIT_COUNT], usual[TRAIT_COUNT], most = log(familiar_ratio);
    traits_of(quadrotor, own);
    traits_of(&known, usual);
    snprintf(words, size, " The model did not hold the setpoint. The controller geometric may.");
    for (size_t i = 0; i < COUNT(names); i++)
        if (fabs(log(own[i] / usual[i])) > most) {
            most = fabs(log(own[i] / usual[i]));
            snprintf(words, size,
                     " Models for ddpg learn on the default aircraft, and this one's %s is %.4g times as "
                     "great. Use the controller geometric, which adapts to the aircraft.",
                     names[i], own[i] / usual[i]);
        }
}

/* The wind in which hovering takes all the thrust there is. */
static double strongest_wind_mps(const struct quadrotor *quadrotor)
{
    double lean = lesser(sqrt(pow(quadrotor_thrust_to_weight(quadrotor), 2) - 1), GEOMETRIC_MAX_TILT_TANGENT);
    return lean * quadrotor->mass_kg * GRAVITY_MPS2 / greater(quadrotor->drag_kgps, 1e-9);
}

struct flight_cause flight_cause_of(const struct flight_conditions *conditions, const struct pilot *pilot,
                                    const struct flight_log *log)
{
    struct flight_cause cause = {""};
    const struct navigation *errors = &conditions->navigation;
    double peak_mps = vec3_length(conditions->wind.mean_mps) + 3 * conditions->wind.gusts_mps;
    double strongest_mps = strongest_wind_mps(&conditions->quadrotor);
    bool is_unsure = errors->position_noise_m + errors->velocity_noise_mps + errors->attitude_noise_rad +
                         errors->rate_noise_radps + errors->latency_s >
                     0;
    if (log->max_error_m <= tracking_error_m && peak_mps <= strongest_mps)
        return cause;
    if (peak_mps > strongest_mps)
        snprintf(cause.words, sizeof cause.words,
                 " The wind reaches %.3g m/s, and this aircraft cannot hold its place in more than %.3g.",
                 peak_mps, strongest_mps);
    else if (pilot->actor.layer_count)
        blame_model(&conditions->quadrotor, cause.words, sizeof cause.words);
    else if (peak_mps > 0 || is_unsure)
        snprintf(cause.words, sizeof cause.words, " The likely cause is %s.",
                 !is_unsure     ? "the wind"
                 : peak_mps > 0 ? "the wind or the navigation errors"
                                : "the navigation errors");
    else
        snprintf(cause.words, sizeof cause.words,
                 " With no wind and no sensor errors, the aircraft is too sluggish or too weak for this "
                 "flight. Check quadrotor, or lower vehicle.speed.");
    return cause;
}
