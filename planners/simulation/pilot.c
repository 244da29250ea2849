#include "planners/simulation/pilot.h"

#include "models/learning/ddpg.h"

bool pilot_init(struct pilot *pilot, const struct quadrotor *quadrotor, const struct model *model,
                struct fault *fault)
{
    double hover_radps = quadrotor_hover_radps(quadrotor);
    /* The swing of the default aircraft, whose motors can just double its weight. */
    *pilot = (struct pilot){.geometric = geometric_for(quadrotor),
                            .hover_radps = hover_radps,
                            .swing_radps = (M_SQRT2 - 1) * hover_radps};
    if (!model)
        return true;
    if (!ddpg_get_actor(model, PILOT_INPUTS, ROTOR_COUNT, &pilot->actor, fault))
        return false;
    network_pass_init(&pilot->pass, &pilot->actor, 1);
    return true;
}

void pilot_close(struct pilot *pilot)
{
    network_pass_close(&pilot->pass);
    network_close(&pilot->actor);
}

static float *put(float *out, struct vec3 vector, double scale)
{
    out[0] = (float)(vector.x * scale);
    out[1] = (float)(vector.y * scale);
    out[2] = (float)(vector.z * scale);
    return out + 3;
}

/* All of it is in the body's frame and relative to the setpoint, so one actor serves any place, heading,
 * speed and wind. */
void pilot_observe(const struct pilot *pilot, const struct estimate *estimate,
                   const struct setpoint *setpoint, float observation[PILOT_INPUTS])
{
    const struct axes *axes = &estimate->axes;
    struct vec3 offset = vec3_capped(vec3_sub(setpoint->position, estimate->position), 1);
    struct vec3 slip = vec3_capped(vec3_sub(setpoint->velocity, estimate->velocity), 4);
    struct vec3 thrust =
        axes_to_body(axes, geometric_thrust_for(&pilot->geometric, estimate, setpoint->acceleration));
    thrust.z -= GRAVITY_MPS2;

    float *out = put(observation, axes_to_body(axes, offset), 4);
    out = put(out, axes_to_body(axes, slip), 1.5);
    out = put(out, thrust, 0.3);
    out = put(out, axes_to_body(axes, setpoint->jerk), 0.03);
    out = put(out, estimate->rates_radps, 0.35);
    for (int i = 0; i < ROTOR_COUNT; i++)
        out[i] = (float)((estimate->rotors_radps[i] - pilot->hover_radps) / pilot->swing_radps * 2);
}

void pilot_motors(const struct pilot *pilot, const float action[ROTOR_COUNT],
                  double command_radps[ROTOR_COUNT])
{
    for (int i = 0; i < ROTOR_COUNT; i++)
        command_radps[i] = pilot->hover_radps + pilot->swing_radps * action[i];
}

void pilot_command(struct pilot *pilot, const struct estimate *estimate, const struct setpoint *setpoint,
                   double command_radps[ROTOR_COUNT])
{
    if (!pilot->actor.layer_count) {
        geometric_track(&pilot->geometric, estimate, setpoint, command_radps);
        return;
    }
    float observation[PILOT_INPUTS];
    pilot_observe(pilot, estimate, setpoint, observation);
    pilot_motors(pilot, ddpg_act(&pilot->actor, &pilot->pass, observation, 1), command_radps);
}
