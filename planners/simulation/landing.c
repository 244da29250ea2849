#include "planners/simulation/landing.h"

#include "models/vehicle/noise.h"

static const double pad_radius_m = 0.5, max_touch_speed_mps = 1, max_touch_tilt_deg = 30;

const char *const landing_outcome_names[] = {"landed", "missed", "too_fast", "tilted", "timed_out"};
const char *const landing_gain_names[] = {"kp", "ki", "kd", "descent", "gate"};

struct landing_conditions landing_conditions_of(enum landing_preset preset)
{
    static const struct landing_conditions presets[] = {[LANDING_EASY] = {.pad_speed_mps = {0.5, 1.5},
                                                                          .pad_radius_m = {2, 5},
                                                                          .latency_s = {0.04, 0.04},
                                                                          .noise_m = {0.02, 0.02},
                                                                          .mass_factor = {1, 1}},
                                                        [LANDING_MEDIUM] = {.pad_speed_mps = {0.5, 3},
                                                                            .pad_radius_m = {2, 5},
                                                                            .wind_mps = {0, 5},
                                                                            .gusts_mps = {1.5, 1.5},
                                                                            .latency_s = {0.04, 0.12},
                                                                            .noise_m = {0.05, 0.05},
                                                                            .mass_factor = {0.8, 1.2}},
                                                        [LANDING_HARD] = {.pad_speed_mps = {0.5, 3},
                                                                          .pad_radius_m = {2, 4},
                                                                          .wind_mps = {0, 8},
                                                                          .gusts_mps = {2.5, 2.5},
                                                                          .latency_s = {0.04, 0.3},
                                                                          .noise_m = {0.02, 0.15},
                                                                          .mass_factor = {0.8, 1.3}}};
    struct landing_conditions conditions = presets[preset];
    conditions.quadrotor = quadrotor_defaults();
    return conditions;
}

static struct vec2 placed(const struct pad_course *course, double along, double across)
{
    struct vec2 left = {-course->heading.y, course->heading.x};
    return vec2_add(vec2_scale(course->heading, along), vec2_scale(left, across * course->handedness));
}

/* Where the pad is, and how it moves, seen from a still point at the origin. */
static struct pad_sighting pad_at(const struct pad_course *course, double time_s)
{
    double radius = course->radius_m, speed = course->speed_mps;
    if (course->path == PAD_LINE)
        return (struct pad_sighting){placed(course, speed * time_s, 0), placed(course, speed, 0)};
    /* The figure of eight is Gerono's lemniscate, which is fastest where it crosses itself. */
    if (course->path == PAD_EIGHT)
        speed *= M_SQRT1_2;
    double angle_rad = course->phase_rad + speed / radius * time_s;
    double sine = sin(angle_rad), cosine = cos(angle_rad);
    if (course->path == PAD_CIRCLE)
        return (struct pad_sighting){placed(course, radius * sine, radius * cosine),
                                     placed(course, speed * cosine, -speed * sine)};
    return (struct pad_sighting){placed(course, radius * sine, radius * sine * cosine),
                                 placed(course, speed * cosine, speed * (cosine * cosine - sine * sine))};
}

static struct pad_sighting true_sighting(const struct landing *landing, struct pad_sighting pad)
{
    const struct quadrotor_state *state = &landing->aircraft.state;
    return (struct pad_sighting){vec2_sub(pad.offset, vec3_xy(state->position)),
                                 vec2_sub(pad.velocity, vec3_xy(state->velocity))};
}

static struct vec2 blurred(struct vec2 value, double deviation, struct rng *rng)
{
    value.x += deviation * noise_draw(rng);
    value.y += deviation * noise_draw(rng);
    return value;
}

/* Returns the truth, of which the sensor gives a late and noisy copy. */
static struct pad_sighting look(struct landing *landing)
{
    struct aircraft *aircraft = &landing->aircraft;
    struct pad_sighting pad = pad_at(&landing->course, aircraft_time_s(aircraft));
    struct pad_sighting now = true_sighting(landing, pad);
    landing->pad = pad.offset;
    landing->past[aircraft->steps & (LATENCY_RING - 1)] = now;
    struct pad_sighting late = landing->past[(aircraft->steps - landing->latency_steps) & (LATENCY_RING - 1)];
    landing->sighting.offset = blurred(late.offset, landing->noise_m, &aircraft->rng);
    landing->sighting.velocity =
        blurred(late.velocity, LANDING_VELOCITY_NOISE_PER_S * landing->noise_m, &aircraft->rng);
    return now;
}

static double draw(struct span span, struct rng *rng)
{
    return rng_uniform(rng, span.low, span.high);
}

static double draw_angle_rad(struct rng *rng)
{
    return rng_uniform(rng, 0, 2 * M_PI);
}

static struct vec2 draw_direction(struct rng *rng)
{
    double angle_rad = draw_angle_rad(rng);
    return (struct vec2){cos(angle_rad), sin(angle_rad)};
}

static struct pad_course draw_course(const struct landing_conditions *conditions, struct rng *rng)
{
    struct pad_course course = {.path = (enum pad_path)rng_between(rng, PAD_LINE, PAD_EIGHT)};
    if (conditions->path != PAD_ANY)
        course.path = conditions->path;
    course.speed_mps = draw(conditions->pad_speed_mps, rng);
    course.radius_m = draw(conditions->pad_radius_m, rng);
    course.phase_rad = draw_angle_rad(rng);
    course.handedness = rng_chance(rng, 0.5) ? 1 : -1;
    course.heading = draw_direction(rng);
    return course;
}

static struct flight_conditions draw_flight(const struct landing_conditions *conditions, struct rng *rng)
{
    struct flight_conditions flight = flight_conditions_calm();
    flight.quadrotor = conditions->quadrotor;
    flight.navigation = navigation_noisy();
    flight.mass_factor = draw(conditions->mass_factor, rng);
    double bearing_rad = draw_angle_rad(rng), speed_mps = draw(conditions->wind_mps, rng);
    flight.wind = wind_from(bearing_rad, speed_mps, draw(conditions->gusts_mps, rng));
    return flight;
}

void landing_start(struct landing *landing, const struct landing_conditions *conditions, struct rng *rng)
{
    landing->outcome = LANDING_UNDER_WAY;
    landing->course = draw_course(conditions, rng);
    landing->latency_steps = latency_in_steps(draw(conditions->latency_s, rng));
    landing->noise_m = draw(conditions->noise_m, rng);
    struct flight_conditions flight = draw_flight(conditions, rng);
    struct vec2 direction = draw_direction(rng);
    struct vec2 below =
        vec2_add(pad_at(&landing->course, 0).offset, vec2_scale(direction, 3 * sqrt(rng_unit(rng))));
    struct vec3 start = {below.x, below.y, rng_uniform(rng, 2.5, 3.5)};
    aircraft_start(&landing->aircraft, &flight, start, 0, rng_seeded(rng_bits(rng), 0));

    for (int ago = 1; ago <= landing->latency_steps; ago++)
        landing->past[LATENCY_RING - ago] =
            true_sighting(landing, pad_at(&landing->course, -ago * CONTROL_STEP_S));
    look(landing);
}

static enum landing_outcome judge(const struct quadrotor_state *state, struct pad_sighting pad)
{
    if (vec2_length(pad.offset) > pad_radius_m)
        return LANDING_MISSED;
    if (vec2_length(pad.velocity) > max_touch_speed_mps || -state->velocity.z > max_touch_speed_mps)
        return LANDING_TOO_FAST;
    return quaternion_up(state->attitude).z < cos(radians(max_touch_tilt_deg)) ? LANDING_TILTED
                                                                               : LANDING_LANDED;
}

void landing_step(struct landing *landing, const double command_radps[ROTOR_COUNT])
{
    struct aircraft *aircraft = &landing->aircraft;
    aircraft_step(aircraft, command_radps);
    struct pad_sighting pad = look(landing);
    if (aircraft->state.position.z <= 0)
        landing->outcome = judge(&aircraft->state, pad);
    else if (aircraft_time_s(aircraft) >= LANDING_TIME_LIMIT_S)
        landing->outcome = LANDING_TIMED_OUT;
}

double landing_offset_m(const struct landing *landing)
{
    return vec2_distance(landing->pad, vec3_xy(landing->aircraft.state.position));
}
