#include "planners/simulation/landing_task.h"

#include <string.h>
#include <time.h>

#include "models/base/memory.h"

enum {
    SHOWN_LANE = 0,       /* the one that is paced, and that a user advises */
    STEPS_PER_EVENT = 5,  /* ten a second */
    ADVICE_DECISIONS = 5, /* a piece of advice holds for a second */
};

struct landing_recipe landing_recipe(bool as_in_paper)
{
    struct landing_recipe recipe = {.ddpg = {.learner = {.hidden = {64, 64},
                                                         .hidden_count = 2,
                                                         .batch = 128,
                                                         .actor_rate = 3e-4F,
                                                         .critic_rate = 1e-3F,
                                                         .target_rate = 0.01F,
                                                         .output_penalty = 0.002F},
                                             .steps = 1200000,
                                             .warmup_steps = 2000,
                                             .steps_per_update = 4,
                                             .replay = 400000,
                                             .return_steps = 5,
                                             .discount = 0.998F,
                                             .first_noise = 0.35F,
                                             .last_noise = 0.07F,
                                             .last_rate_share = 0.02F,
                                             .noise_correlation = 0.8F,
                                             .advice_shift = 0.3F,
                                             .advice_nudge = 0.02F,
                                             .evaluation_cases = 3000},
                                    .advice_rate = 0.02F,
                                    .advice_share = 0.3F,
                                    .pace = 1};
    if (as_in_paper) {
        recipe.adviser = ADVISER_SCRIPTED;
        recipe.ddpg.return_steps = 1;
        recipe.ddpg.noise_correlation = 0;
        recipe.ddpg.learner.output_penalty = 0;
    }
    return recipe;
}

struct landing_lane {
    struct landing landing;
    struct lander lander;
    struct held_advice {
        float sign;
        int decisions; /* for which it still holds */
    } advice[GAIN_COUNT];
};

struct landing_lanes {
    const struct training *training;
    const struct landing_recipe *recipe;
    double progress;
    int advice_taken, advice_dropped, paced_count;
    bool is_pacing;
    double paced_from_s;
    struct landing_lane lane[DDPG_LANES];
};

/* Advice is about the landing in view. What comes when there is none must not reach another. */
static void drop_advice(struct landing_lanes *all)
{
    while (training_take_advice(all->training, &(struct landing_advice){0}))
        all->advice_dropped++;
}

static void begin(void *lanes, int index, struct rng *rng, double progress)
{
    struct landing_lanes *all = lanes;
    struct landing_lane *lane = &all->lane[index];
    /* The actor is not told which it is in, and must do well in both. */
    struct landing_conditions conditions =
        landing_conditions_of(rng_chance(rng, 0.25) ? LANDING_MEDIUM : LANDING_HARD);
    /* A slow pad is soon mastered, so half the episodes have one from the fastest third. */
    if (rng_chance(rng, 0.5))
        conditions.pad_speed_mps.low +=
            (conditions.pad_speed_mps.high - conditions.pad_speed_mps.low) * 2 / 3;
    landing_start(&lane->landing, &conditions, rng);
    lander_start(&lane->lander, LANDER_LEARNED, landing_gains_for_lag, &lane->landing);
    memset(lane->advice, 0, sizeof lane->advice);
    all->progress = progress;
    if (index != SHOWN_LANE)
        return;
    int wanted = all->recipe->paced_episodes;
    if (wanted > 0)
        drop_advice(all);
    all->is_pacing = all->paced_count < wanted && progress * wanted >= all->paced_count;
    if (all->is_pacing) {
        /* After a restart, those whose time has passed are not flown again. */
        all->paced_count = (int)(progress * wanted) + 1;
        all->paced_from_s = clock_seconds();
    }
}

static void observe(void *lanes, int index, float *observation)
{
    const struct landing_lane *lane = &((struct landing_lanes *)lanes)->lane[index];
    lander_observe(&lane->lander, &lane->landing, observation);
}

static void wait_for_real_time(const struct landing_lanes *all)
{
    double due_s =
        all->paced_from_s + aircraft_time_s(&all->lane[SHOWN_LANE].landing.aircraft) / all->recipe->pace;
    for (double left_s; (left_s = due_s - clock_seconds()) > 0 && !watch_stopped(all->training->watch);)
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * lesser(left_s, 0.01))}, NULL);
}

static void show(const struct landing_lanes *all)
{
    const struct landing_lane *lane = &all->lane[SHOWN_LANE];
    struct track_sample sample = lander_sample(&lane->lander, &lane->landing);
    struct vec3 position = sample.state.position, angles = quaternion_angles_deg(sample.state.attitude);
    const struct {
        const char *name;
        double value;
    } numbers[] = {{"episode", all->paced_count},
                   {"advice_taken", all->advice_taken},
                   {"advice_dropped", all->advice_dropped},
                   {"t", aircraft_time_s(&lane->landing.aircraft)},
                   {"x", position.x},
                   {"y", position.y},
                   {"z", position.z},
                   {"roll", angles.x},
                   {"pitch", angles.y},
                   {"yaw", angles.z},
                   {"pad_x", sample.pad.x},
                   {"pad_y", sample.pad.y},
                   {"error", sample.error_m}};
    struct figures state = {0};
    for (size_t i = 0; i < COUNT(numbers); i++)
        figures_set(&state, numbers[i].name, numbers[i].value);
    for (int i = 0; i < GAIN_COUNT; i++)
        figures_set(&state, landing_gain_names[i], sample.gains[i]);
    if (lane->landing.outcome != LANDING_UNDER_WAY)
        figures_set_text(&state, "outcome", landing_outcome_names[lane->landing.outcome]);
    training_show(all->training, "state", &state);
}

static struct step_result step(void *lanes, int index, const float *action)
{
    struct landing_lanes *all = lanes;
    struct landing_lane *lane = &all->lane[index];
    lander_adjust(&lane->lander, action);
    bool ended = false;
    for (int i = 1; i <= LANDER_DECISION_STEPS && !ended; i++) {
        lander_fly(&lane->lander, &lane->landing);
        ended = lane->landing.outcome != LANDING_UNDER_WAY;
        if (index == SHOWN_LANE && all->is_pacing && (ended || i % STEPS_PER_EVENT == 0)) {
            wait_for_real_time(all);
            show(all);
        }
    }
    bool landed = lane->landing.outcome == LANDING_LANDED;
    double reward = -0.005 * lesser(landing_offset_m(&lane->landing), 3) + (!ended ? 0 : landed ? 1 : -1);
    /* The actor sees the time, so running out of it is an end like any other. */
    return (struct step_result){(float)reward, ended, landed, ended};
}

/* What an onlooker would say, who sees the truth and the gains: be stiff unless the aircraft swings, and come
 * down only over the pad. */
static struct landing_advice scripted_advice(const struct landing *landing, const float *action)
{
    double latency_s = landing->latency_steps * CONTROL_STEP_S, offset_m = landing_offset_m(landing);
    float stiffness = (float)clamp(0.7 - 3.5 * latency_s, -0.3, 0.6);
    bool is_low = landing->aircraft.state.position.z < 0.6;
    float wanted[GAIN_COUNT] = {[GAIN_KP] = 1.5F * stiffness,
                                [GAIN_KI] = action[GAIN_KI],
                                [GAIN_KD] = stiffness,
                                [GAIN_DESCENT] = !is_low           ? 0.5F
                                                 : offset_m < 0.35 ? 0.1F
                                                                   : -0.6F,
                                [GAIN_GATE] = is_low && offset_m > 0.35 ? -0.5F : 0.2F};
    struct landing_advice advice = {0};
    for (int i = 0; i < GAIN_COUNT; i++)
        if (fabsf(wanted[i] - action[i]) > 0.2F)
            advice.signs[i] = copysignf(1, wanted[i] - action[i]);
    return advice;
}

/* Advice on one gain does not cut short what was said of another. */
static void hold_advice(struct landing_lanes *all, int index, struct landing_advice advice, int decisions)
{
    for (int i = 0; i < GAIN_COUNT; i++)
        if (advice.signs[i] != 0)
            all->lane[index].advice[i] = (struct held_advice){advice.signs[i], decisions};
    all->advice_taken++;
}

static bool advise(void *lanes, int index, const float *action, struct rng *rng, float *signs)
{
    struct landing_lanes *all = lanes;
    const struct landing_recipe *recipe = all->recipe;
    struct landing_lane *lane = &all->lane[index];
    struct landing_advice posted;
    /* With no paced episodes nothing is ever in view, and advice is meant for whatever is being flown. */
    bool takes_posted = index == SHOWN_LANE && (all->is_pacing || recipe->paced_episodes == 0);
    if (takes_posted && training_take_advice(all->training, &posted))
        hold_advice(all, index, posted, ADVICE_DECISIONS);
    else if (recipe->adviser == ADVISER_SCRIPTED && all->progress < recipe->advice_share &&
             rng_chance(rng, recipe->advice_rate))
        hold_advice(all, index, scripted_advice(&lane->landing, action), 1);
    bool is_advised = false;
    for (int i = 0; i < GAIN_COUNT; i++)
        if (lane->advice[i].decisions > 0) {
            lane->advice[i].decisions--;
            signs[i] = lane->advice[i].sign;
            is_advised = true;
        }
    return is_advised;
}

static bool evaluate(const struct training *training, const struct model *model, struct figures *evaluation,
                     struct fault *fault)
{
    static const char *const names[] = {
        [LANDING_MEDIUM] = "medium_success_rate", [LANDING_HARD] = "success_rate"};
    const struct landing_recipe *recipe = training->options;
    struct watch quiet = {.cancelled = training->watch->cancelled};
    figures_set(evaluation, "cases", recipe->ddpg.evaluation_cases);
    for (enum landing_preset preset = LANDING_HARD; preset != LANDING_EASY; preset--) {
        struct landing_trials trials = {.conditions = landing_conditions_of(preset),
                                        .controller = LANDER_LEARNED,
                                        .model = model,
                                        .count = recipe->ddpg.evaluation_cases,
                                        .seed = training->seed};
        struct landing_score score;
        if (!landing_evaluate(&trials, &quiet, &score, NULL, fault))
            return false;
        figures_set(evaluation, names[preset], score.success_rate);
    }
    return true;
}

static bool train(const struct training *training, struct model *model, struct figures *evaluation,
                  struct fault *fault)
{
    struct landing_lanes *lanes = NEW(struct landing_lanes, 1);
    lanes->training = training;
    lanes->recipe = training->options;
    struct ddpg_environment environment = {LANDER_INPUTS, GAIN_COUNT, lanes, begin, observe, step, advise};
    bool trained = ddpg_train(training, &lanes->recipe->ddpg, &environment, model, evaluation, fault);
    figures_set(evaluation, "advice_taken", lanes->advice_taken);
    if (lanes->advice_dropped)
        figures_set(evaluation, "advice_dropped", lanes->advice_dropped);
    free(lanes);
    return trained && evaluate(training, model, evaluation, fault);
}

static bool check(const struct model *model, struct fault *fault)
{
    return ddpg_check(model, LANDER_INPUTS, GAIN_COUNT, fault);
}

static size_t working_bytes(const void *options)
{
    return ddpg_training_bytes(&((const struct landing_recipe *)options)->ddpg) +
           sizeof(struct landing_lanes);
}

const struct training_task landing_training = {"landing", train, check, working_bytes};
