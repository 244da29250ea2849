/* What sets the four motor speeds so as to hold a setpoint: the geometric controller, or an actor that DDPG
 * trained on the task `follow`. */
#pragma once

#include "models/learning/model.h"
#include "models/vehicle/geometric.h"

enum { PILOT_INPUTS = 19 };

struct pilot {
    struct geometric geometric;
    double hover_radps, swing_radps;
    struct network actor; /* with no layers when the geometric controller flies */
    struct network_pass pass;
};

/* model is NULL for the geometric controller, which cannot fail. The caller closes the pilot either way. */
bool pilot_init(struct pilot *pilot, const struct quadrotor *quadrotor, const struct model *model,
                struct fault *fault);
void pilot_close(struct pilot *pilot);

/* The actor does not hold the setpoint's yaw. */
void pilot_command(struct pilot *pilot, const struct estimate *estimate, const struct setpoint *setpoint,
                   double command_radps[ROTOR_COUNT]);

/* The actor's input, and the meaning of its actions, each from -1 to 1. */
void pilot_observe(const struct pilot *pilot, const struct estimate *estimate,
                   const struct setpoint *setpoint, float observation[PILOT_INPUTS]);
void pilot_motors(const struct pilot *pilot, const float action[ROTOR_COUNT],
                  double command_radps[ROTOR_COUNT]);
