/* The simulator against closed forms, and the geometric controller on it. */
#include "models/base/memory.h"
#include "models/vehicle/geometric.h"
#include "tests/support/testing.h"

static const double motors_off[ROTOR_COUNT] = {0};
static const struct quadrotor_state level_and_still = {.attitude.w = 1};

static struct quadrotor_state after(const struct quadrotor *quadrotor, struct quadrotor_state from,
                                    const double command[ROTOR_COUNT], struct vec3 wind, double time_s)
{
    struct dynamics dynamics = dynamics_of(quadrotor);
    for (long step = 0; step < lround(time_s / CONTROL_STEP_S); step++)
        dynamics_step(&dynamics, &from, command, wind);
    return from;
}

TEST(it_hovers_at_the_published_motor_speed)
{
    struct quadrotor quadrotor = quadrotor_defaults();
    assert_near(quadrotor_hover_radps(&quadrotor), 225.67, 0.01);
    assert_near(quadrotor.thrust_coefficient * pow(quadrotor.max_rotor_radps, 2), 3.19, 0.005);
    const struct vec3 winds[] = {{0}, {4, -3, 1}}, place = {1, 2, 3};
    for (size_t i = 0; i < COUNT(winds); i++) {
        struct quadrotor_state start = quadrotor_hovering(&quadrotor, place, 0.7, winds[i]);
        assert_near(vec3_distance(after(&quadrotor, start, start.rotors_radps, winds[i], 60).position, place),
                    0, 1e-9);
    }
}

TEST(it_falls_freely_without_drag)
{
    struct quadrotor quadrotor = quadrotor_defaults();
    quadrotor.drag_kgps = 0;
    struct quadrotor_state end = after(&quadrotor, level_and_still, motors_off, (struct vec3){0}, 3);
    assert_near(end.position.z, -GRAVITY_MPS2 * 9 / 2, 1e-9);
    assert_near(end.velocity.z, -GRAVITY_MPS2 * 3, 1e-9);
}

TEST(drag_brings_it_to_terminal_and_wind_speed)
{
    struct quadrotor quadrotor = quadrotor_defaults();
    double constant_s = quadrotor.mass_kg / quadrotor.drag_kgps, share = 1 - exp(-5 / constant_s);
    struct quadrotor_state end = after(&quadrotor, level_and_still, motors_off, (struct vec3){6, 0, 0}, 5);
    assert_near(end.velocity.z, -GRAVITY_MPS2 * constant_s * share, 1e-9);
    assert_near(end.velocity.x, 6 * share, 1e-9);
    assert_near(end.position.x, 6 * (5 - constant_s * share), 1e-4);
}

static struct vec3 angular_momentum(const struct quadrotor *quadrotor, const struct quadrotor_state *body)
{
    struct axes axes = quaternion_axes(body->attitude);
    struct vec3 inertia = quadrotor->inertia_kgm2, rates = body->rates_radps;
    return vec3_along(
        vec3_along(vec3_scale(axes.forward, inertia.x * rates.x), axes.left, inertia.y * rates.y), axes.up,
        inertia.z * rates.z);
}

TEST(a_tumbling_body_keeps_its_momentum)
{
    struct quadrotor quadrotor = quadrotor_defaults();
    quadrotor.drag_kgps = 0;
    quadrotor.inertia_kgm2.y = 0.01;
    struct quadrotor_state start = {.attitude.w = 1, .velocity = {2, -1, 0}, .rates_radps = {3, -2, 4}};
    struct quadrotor_state end = after(&quadrotor, start, motors_off, (struct vec3){0}, 10);
    struct vec3 before = angular_momentum(&quadrotor, &start);
    assert_near(vec3_distance(angular_momentum(&quadrotor, &end), before) / vec3_length(before), 0, 1e-3);
    assert_true(vec3_distance(end.rates_radps, start.rates_radps) > 1);
    assert_near(vec2_distance(vec3_xy(end.velocity), vec3_xy(start.velocity)), 0, 1e-12);
}

TEST(motors_lag_and_saturate)
{
    struct quadrotor quadrotor = quadrotor_defaults();
    struct quadrotor_state end =
        after(&quadrotor, level_and_still, (double[]){200, 1000, -50, 0}, (struct vec3){0}, 0.1);
    assert_near(end.rotors_radps[0], 200 * (1 - exp(-2)), 1e-9);
    assert_near(end.rotors_radps[1], 319.15 * (1 - exp(-2)), 1e-9);
    assert_near(end.rotors_radps[2], 0, 0);
}

TEST(each_rotor_turns_the_body_by_its_lever)
{
    struct quadrotor quadrotor = quadrotor_defaults();
    quadrotor.motor_lag_s = 0;
    double tilt = 3.13e-5 * 50 * 50 * 0.23 / 0.0075 * CONTROL_STEP_S,
           yaw = 7.5e-7 * 50 * 50 / 0.013 * CONTROL_STEP_S;
    const struct vec3 expected[] = {[ROTOR_FRONT] = {0, -tilt, yaw},
                                    [ROTOR_LEFT] = {tilt, 0, -yaw},
                                    [ROTOR_BACK] = {0, tilt, yaw},
                                    [ROTOR_RIGHT] = {-tilt, 0, -yaw}};
    for (int rotor = 0; rotor < ROTOR_COUNT; rotor++) {
        double command[ROTOR_COUNT] = {0};
        command[rotor] = 50;
        struct quadrotor_state end =
            after(&quadrotor, level_and_still, command, (struct vec3){0}, CONTROL_STEP_S);
        assert_near(vec3_distance(end.rates_radps, expected[rotor]), 0, 1e-5);
    }
}

TEST(gusts_and_noise_have_the_stated_spread)
{
    enum { STEPS = 100000, SECOND = 50 };
    struct flight_conditions conditions = flight_conditions_calm();
    conditions.wind = wind_from(radians(270), 3, 1.5);
    conditions.navigation = navigation_noisy();
    assert_near(conditions.wind.mean_mps.x, 3, 1e-12);
    struct aircraft aircraft;
    aircraft_start(&aircraft, &conditions, (struct vec3){0}, 0, rng_seeded(1, 0));
    double gusts[SECOND] = {0}, squares = 0, products = 0, rate_squares = 0;
    for (int step = 0; step < STEPS; step++) {
        aircraft_step(&aircraft, motors_off);
        squares += pow(aircraft.gust_mps.y, 2);
        products += aircraft.gust_mps.y * gusts[step % SECOND];
        gusts[step % SECOND] = aircraft.gust_mps.y;
        rate_squares += pow(aircraft.estimate.rates_radps.x - aircraft.state.rates_radps.x, 2);
    }
    assert_near(sqrt(squares / STEPS), 1.5, 0.07);
    assert_near(products / squares, exp(-1), 0.05);
    assert_near(sqrt(rate_squares / STEPS), 0.02, 0.0003);
}

/* The greatest error on a circle of 2 m at 1 m/s, once settled, with the nose along the course. */
static double circling_error_m(const struct flight_conditions *conditions)
{
    struct aircraft aircraft;
    aircraft_start(&aircraft, conditions, (struct vec3){2, 0, 0}, 0, rng_seeded(2, 0));
    struct geometric controller = geometric_for(&conditions->quadrotor);
    double worst_m = 0, angle = 0, command[ROTOR_COUNT];
    for (int step = 0; step < 1000; step++) {
        angle = aircraft_time_s(&aircraft) / 2;
        struct vec3 out = {cos(angle), sin(angle), 0}, along = {-sin(angle), cos(angle), 0};
        struct setpoint setpoint = {vec3_scale(out, 2), along, vec3_scale(out, -0.5),
                                    vec3_scale(along, -0.25), angle + M_PI_2};
        if (step > 500)
            worst_m = greater(worst_m, vec3_distance(aircraft.state.position, setpoint.position));
        geometric_track(&controller, &aircraft.estimate, &setpoint, command);
        aircraft_step(&aircraft, command);
    }
    double yaw_rad = radians(quaternion_angles_deg(aircraft.state.attitude).z);
    if (quadrotor_agility(&conditions->quadrotor) == 1)
        assert_true(cos(yaw_rad - angle - M_PI_2) > 0.9);
    return worst_m;
}

TEST(the_controller_tracks_a_circle_through_wind_load_and_latency)
{
    struct flight_conditions conditions = flight_conditions_calm();
    assert_between(circling_error_m(&conditions), 0, 0.005);
    conditions.wind = wind_from(1, 6, 0);
    conditions.mass_factor = 1.25;
    assert_between(circling_error_m(&conditions), 0, 0.03);
    conditions.navigation = navigation_noisy();
    conditions.navigation.latency_s = 0.3;
    assert_between(circling_error_m(&conditions), 0.005, 0.12);
}

TEST(the_controller_suits_itself_to_the_aircraft)
{
    const struct quadrotor others[] = {
        {0.03, 0.046, 0.06, {1.4e-5, 1.4e-5, 2.2e-5}, 2.9e-8, 7e-10, 2500, 0.03, 0.005},
        {15, 0.7, 1, {1.2, 1.4, 2.3}, 6e-4, 2e-5, 330, 0.15, 1},
        {1.1, 0.23, 0.23, {0.0075, 0.0075, 0.013}, 3.13e-5, 7.5e-7, 319.15, 0, 0}};
    for (size_t i = 0; i < COUNT(others); i++) {
        struct flight_conditions conditions = flight_conditions_calm();
        conditions.quadrotor = others[i];
        assert_between(circling_error_m(&conditions), 0, 0.05);
    }
}

static double any_scale(struct rng *rng, double low, double high)
{
    return exp(rng_uniform(rng, log(low), log(high)));
}

TEST(an_absurd_aircraft_stays_finite)
{
    for (int seed = 0; seed < 500; seed++) {
        struct rng rng = rng_seeded(seed, 0);
        struct flight_conditions conditions = flight_conditions_calm();
        struct quadrotor *quadrotor = &conditions.quadrotor;
        quadrotor->mass_kg = any_scale(&rng, 0.01, 500);
        quadrotor->inertia_kgm2.x = any_scale(&rng, 1e-7, 1000);
        quadrotor->inertia_kgm2.z = any_scale(&rng, 1e-7, 1000);
        quadrotor->thrust_coefficient = any_scale(&rng, 1e-10, 1);
        quadrotor->torque_coefficient = any_scale(&rng, 1e-13, 1);
        quadrotor->max_rotor_radps = any_scale(&rng, 10, 20000);
        quadrotor->drag_kgps = any_scale(&rng, 1e-3, 100);
        conditions.wind = wind_from(0, 50, 20);
        struct aircraft aircraft;
        aircraft_start(&aircraft, &conditions, (struct vec3){0}, 0, rng);
        struct geometric controller = geometric_for(quadrotor);
        for (int step = 0; step < 300; step++) {
            double command[ROTOR_COUNT];
            geometric_track(&controller, &aircraft.estimate, &(struct setpoint){.position.x = 1}, command);
            aircraft_step(&aircraft, command);
        }
        assert_true(isfinite(vec3_length(aircraft.state.position) + aircraft.state.attitude.w));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_hovers_at_the_published_motor_speed),
        cmocka_unit_test(it_falls_freely_without_drag),
        cmocka_unit_test(drag_brings_it_to_terminal_and_wind_speed),
        cmocka_unit_test(a_tumbling_body_keeps_its_momentum),
        cmocka_unit_test(motors_lag_and_saturate),
        cmocka_unit_test(each_rotor_turns_the_body_by_its_lever),
        cmocka_unit_test(gusts_and_noise_have_the_stated_spread),
        cmocka_unit_test(the_controller_tracks_a_circle_through_wind_load_and_latency),
        cmocka_unit_test(the_controller_suits_itself_to_the_aircraft),
        cmocka_unit_test(an_absurd_aircraft_stays_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
