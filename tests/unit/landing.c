/* The landing trial, and the three controllers on it. */
#include "models/base/memory.h"
#include "planners/simulation/lander.h"
#include "tests/support/flying.h"
#include "tests/support/testing.h"

static struct landing started(const struct landing_conditions *conditions, uint64_t seed)
{
    struct rng rng = rng_seeded(seed, 0);
    struct landing landing;
    landing_start(&landing, conditions, &rng);
    return landing;
}

TEST(the_sensor_gives_the_pads_motion_late)
{
    enum { STEPS = 750, LATE = 10 };
    struct landing_conditions conditions = landing_conditions_of(LANDING_EASY);
    conditions.noise_m = (struct span){0, 0};
    conditions.latency_s = (struct span){0.2, 0.2};
    conditions.pad_speed_mps = (struct span){3, 3};
    for (conditions.path = PAD_LINE; conditions.path <= PAD_EIGHT; conditions.path++) {
        struct landing landing = started(&conditions, conditions.path);
        struct quadrotor_state hover = landing.aircraft.state;
        struct vec2 pads[STEPS];
        double fastest_mps = 0;
        for (int step = 0; step < STEPS; step++, landing_step(&landing, hover.rotors_radps)) {
            pads[step] = landing.pad;
            if (step <= LATE)
                continue;
            const struct vec2 *then = &pads[step - LATE];
            struct vec2 velocity = vec2_scale(vec2_sub(then[1], then[-1]), 0.5 / CONTROL_STEP_S);
            assert_near(vec2_distance(vec2_add(vec3_xy(hover.position), landing.sighting.offset), *then), 0,
                        1e-6);
            assert_near(vec2_distance(landing.sighting.velocity, velocity), 0, 0.01);
            fastest_mps = greater(fastest_mps, vec2_length(velocity));
        }
        assert_near(fastest_mps, 3, 0.01);
        assert_int_equal(landing.outcome, LANDING_TIMED_OUT);
    }
}

TEST(a_touchdown_is_judged_by_offset_speed_and_tilt)
{
    const struct {
        double offset_m, slip_mps, descent_mps, tilt_deg;
        enum landing_outcome outcome;
    } cases[] = {{0.45, 0.85, 0.95, 28, LANDING_LANDED},
                 {0.52, 0, 0.5, 0, LANDING_MISSED},
                 {0, 1.05, 0.5, 0, LANDING_TOO_FAST},
                 {0, 0, 1.05, 0, LANDING_TOO_FAST},
                 {0, 0, 0.5, 32, LANDING_TILTED}};
    struct landing_conditions conditions = landing_conditions_of(LANDING_EASY);
    conditions.pad_speed_mps = (struct span){0, 0};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct landing landing = started(&conditions, 1);
        struct quadrotor_state *body = &landing.aircraft.state;
        body->position = (struct vec3){landing.pad.x + cases[i].offset_m, landing.pad.y, 0.001};
        body->velocity = (struct vec3){0, cases[i].slip_mps, -cases[i].descent_mps};
        body->attitude = quaternion_facing(
            (struct vec3){sin(radians(cases[i].tilt_deg)), 0, cos(radians(cases[i].tilt_deg))}, 0);
        landing_step(&landing, body->rotors_radps);
        assert_int_equal(landing.outcome, cases[i].outcome);
    }
}

static double success_rate(enum landing_controller controller, enum landing_preset preset)
{
    struct model model = shipped_model("landing");
    struct landing_trials trials = {landing_conditions_of(preset), controller, NULL, &model, 1000, 202};
    struct landing_score score;
    struct fault fault;
    assert_succeeds(landing_evaluate(&trials, &(struct watch){0}, &score, NULL, &fault), &fault);
    model_clear(&model);
    return score.success_rate;
}

/* The bounds allow for the chance in 1,000 trials. */
TEST(the_controllers_land_as_often_as_the_manual_says)
{
    assert_between(success_rate(LANDER_FIXED, LANDING_HARD), 0.72, 0.82);
    assert_between(success_rate(LANDER_LEARNED, LANDING_HARD), 0.85, 1);
    assert_between(success_rate(LANDER_PREDICTIVE, LANDING_HARD), 0.98, 1);
    for (enum landing_controller controller = LANDER_FIXED; controller <= LANDER_PREDICTIVE; controller++)
        assert_between(success_rate(controller, LANDING_MEDIUM), 0.985, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sensor_gives_the_pads_motion_late),
        cmocka_unit_test(a_touchdown_is_judged_by_offset_speed_and_tilt),
        cmocka_unit_test(the_controllers_land_as_often_as_the_manual_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
