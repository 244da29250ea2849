/* Landing on a moving pad: the trial, what its sensor sees, and the judging of the touchdown. The pad is
 * level at z = 0. The controllers are in lander.h. */
#pragma once

#include "planners/simulation/track.h"

#define LANDING_TIME_LIMIT_S 15.0
#define LANDING_VELOCITY_NOISE_PER_S 2.5 /* the sensor's velocity noise, over its position noise */

enum pad_path { PAD_ANY, PAD_LINE, PAD_CIRCLE, PAD_EIGHT };
enum landing_preset { LANDING_EASY, LANDING_MEDIUM, LANDING_HARD };

enum landing_outcome {
    LANDING_LANDED,
    LANDING_MISSED,
    LANDING_TOO_FAST,
    LANDING_TILTED,
    LANDING_TIMED_OUT,
    LANDING_OUTCOME_COUNT,
    LANDING_UNDER_WAY = LANDING_OUTCOME_COUNT
};
extern const char *const landing_outcome_names[LANDING_OUTCOME_COUNT];
extern const char *const landing_gain_names[GAIN_COUNT];

/* Each trial draws evenly from it. */
struct span {
    double low, high;
};

struct landing_conditions {
    struct quadrotor quadrotor;
    enum pad_path path;
    struct span pad_speed_mps, pad_radius_m, wind_mps, gusts_mps, latency_s, noise_m, mass_factor;
};

struct pad_course {
    enum pad_path path;
    double speed_mps, radius_m, phase_rad, handedness;
    struct vec2 heading;
};

/* The pad's position and velocity less the aircraft's, seen from above. */
struct pad_sighting {
    struct vec2 offset, velocity;
};

struct landing {
    struct aircraft aircraft;
    struct pad_sighting sighting; /* noisy, and as of latency_steps ago */
    int latency_steps;
    enum landing_outcome outcome;

    /* The truth, which controllers do not read. */
    struct pad_course course;
    double noise_m;
    struct vec2 pad;
    struct pad_sighting past[LATENCY_RING];
};

struct landing_conditions landing_conditions_of(enum landing_preset preset);

/* Hovering 2.5 to 3.5 m above the pad and up to 3 m aside. It holds no memory. */
void landing_start(struct landing *landing, const struct landing_conditions *conditions, struct rng *rng);
/* One control step. The outcome changes on touching down, or at the time limit. */
void landing_step(struct landing *landing, const double command_radps[ROTOR_COUNT]);
/* The true distance from the pad's centre, seen from above. */
double landing_offset_m(const struct landing *landing);
