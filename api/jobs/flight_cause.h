/* Why an aircraft strayed from its setpoint, in words, for the detail of a flight that did not arrive. */
#pragma once

#include "planners/simulation/pilot.h"
#include "planners/simulation/track.h"

struct flight_cause {
    char words[256]; /* sentences, each after a space; empty if it kept to its setpoint */
};

struct flight_cause flight_cause_of(const struct flight_conditions *conditions, const struct pilot *pilot,
                                    const struct flight_log *log);
