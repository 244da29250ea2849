#include "planners/simulation/ddpg_training.h"

#include <string.h>

#include "models/base/memory.h"

enum { CURVE_POINTS = 100 };

struct ddpg_episode {
    float noise[DDPG_MAX_ACTIONS];
    double reward;
};

struct ddpg_tally {
    double episodes, successes, reward, updates, loss;
};

struct ddpg_trainer {
    const struct training *training;
    const struct ddpg_recipe *recipe;
    const struct ddpg_environment *environment;
    struct ddpg ddpg;
    struct network_pass acting;
    struct replay *replay;
    struct transition *batch;
    struct rng rng;
    struct ddpg_episode lanes[DDPG_LANES];
    float observations[DDPG_LANES * DDPG_MAX_INPUTS];
    long step, episodes, first_update_step, last_update_step, last_point_step;
    struct ddpg_tally since_point;
};

static struct replay_shape replay_shape_of(const struct ddpg_recipe *recipe, int inputs, int actions)
{
    return (struct replay_shape){.capacity = recipe->replay,
                                 .lanes = DDPG_LANES,
                                 .observation_bytes = inputs * sizeof(float),
                                 .action_bytes = actions * sizeof(float),
                                 .return_steps = recipe->return_steps,
                                 .discount = recipe->discount};
}

size_t ddpg_training_bytes(const struct ddpg_recipe *recipe)
{
    struct replay_shape shape = replay_shape_of(recipe, DDPG_MAX_INPUTS, DDPG_MAX_ACTIONS);
    return replay_bytes(&shape) + ddpg_bytes(&recipe->learner, DDPG_MAX_INPUTS, DDPG_MAX_ACTIONS);
}

static double progress_of(const struct ddpg_trainer *trainer)
{
    return lesser((double)trainer->step / trainer->recipe->steps, 1);
}

static float scheduled(const struct ddpg_trainer *trainer, double first, double last)
{
    double progress = progress_of(trainer);
    if (trainer->recipe->schedule == DDPG_EXPONENTIAL)
        return (float)(pow(first, 1 - progress) * pow(last, progress));
    return (float)(first + (last - first) * progress);
}

static float *observation_of(struct ddpg_trainer *trainer, int lane)
{
    return trainer->observations + lane * trainer->environment->inputs;
}

static void begin_episode(struct ddpg_trainer *trainer, int lane)
{
    const struct ddpg_environment *environment = trainer->environment;
    environment->begin(environment->lanes, lane, &trainer->rng, progress_of(trainer));
    environment->observe(environment->lanes, lane, observation_of(trainer, lane));
    trainer->lanes[lane].reward = 0;
    for (int i = 0; i < environment->actions; i++)
        trainer->lanes[lane].noise[i] = (float)rng_normal(&trainer->rng);
}

/* Turns the actor's choice into the action taken, by advice and by exploring. */
static void vary(struct ddpg_trainer *trainer, int lane, float deviation, float *action)
{
    const struct ddpg_environment *environment = trainer->environment;
    const struct ddpg_recipe *recipe = trainer->recipe;
    float signs[DDPG_MAX_ACTIONS] = {0}, *noise = trainer->lanes[lane].noise;
    if (environment->advise && environment->advise(environment->lanes, lane, action, &trainer->rng, signs))
        ddpg_nudge(&trainer->ddpg, observation_of(trainer, lane), signs, recipe->advice_nudge);
    float kept = recipe->noise_correlation, fresh = sqrtf(1 - kept * kept);
    for (int i = 0; i < environment->actions; i++) {
        noise[i] = kept * noise[i] + fresh * (float)rng_normal(&trainer->rng);
        action[i] = (float)clamp(action[i] + signs[i] * recipe->advice_shift + deviation * noise[i], -1, 1);
    }
}

static void step_lanes(struct ddpg_trainer *trainer)
{
    const struct ddpg_environment *environment = trainer->environment;
    float deviation = scheduled(trainer, trainer->recipe->first_noise, trainer->recipe->last_noise);
    float *actions =
        ddpg_act(&trainer->ddpg.actor.online, &trainer->acting, trainer->observations, DDPG_LANES);
    for (int lane = 0; lane < DDPG_LANES; lane++) {
        float *action = actions + lane * environment->actions, *observation = observation_of(trainer, lane);
        vary(trainer, lane, deviation, action);
        struct step_result result = environment->step(environment->lanes, lane, action);
        replay_add(trainer->replay, lane, observation, action, result.reward);
        environment->observe(environment->lanes, lane, observation);
        trainer->lanes[lane].reward += result.reward;
        trainer->step++;
        if (!result.ended)
            continue;
        replay_end(trainer->replay, lane, result.is_terminal ? NULL : observation);
        trainer->episodes++;
        trainer->since_point.episodes++;
        trainer->since_point.successes += result.succeeded;
        trainer->since_point.reward += trainer->lanes[lane].reward;
        begin_episode(trainer, lane);
    }
}

static bool learn(struct ddpg_trainer *trainer, struct fault *fault)
{
    const struct ddpg_recipe *recipe = trainer->recipe;
    if (trainer->step < trainer->first_update_step || !replay_count(trainer->replay))
        trainer->last_update_step = trainer->step;
    float rate_scale = scheduled(trainer, 1, recipe->last_rate_share);
    for (; trainer->last_update_step + recipe->steps_per_update <= trainer->step;
         trainer->last_update_step += recipe->steps_per_update) {
        if (!watch_check(trainer->training->watch, fault))
            return false;
        replay_draw(trainer->replay, &trainer->rng, trainer->batch, recipe->learner.batch);
        trainer->since_point.loss += ddpg_update(&trainer->ddpg, trainer->batch, rate_scale);
        trainer->since_point.updates++;
        if (!isfinite(trainer->since_point.loss))
            return fault_set(fault, FAULT_POLICY_FAILED,
                             "Training diverged at step %ld. Lower actor_rate and critic_rate.",
                             trainer->step);
    }
    return watch_check(trainer->training->watch, fault);
}

static void report(struct ddpg_trainer *trainer)
{
    const struct ddpg_tally *tally = &trainer->since_point;
    int steps = trainer->recipe->steps;
    bool is_due = trainer->step - trainer->last_point_step >= steps / CURVE_POINTS || trainer->step >= steps;
    watch_progress(trainer->training->watch, 0.97 * progress_of(trainer));
    if (!is_due || tally->episodes == 0)
        return;
    struct figures point = {0};
    figures_set(&point, "step", (double)trainer->step);
    figures_set(&point, "episodes", (double)trainer->episodes);
    figures_set(&point, "success_rate", tally->successes / tally->episodes);
    figures_set(&point, "mean_reward", tally->reward / tally->episodes);
    figures_set(&point, "loss", tally->loss / greater(tally->updates, 1));
    training_add_point(trainer->training, &point);
    trainer->since_point = (struct ddpg_tally){0};
    trainer->last_point_step = trainer->step;
}

static bool save_checkpoint(const struct ddpg_trainer *trainer, struct fault *fault)
{
    struct model state = {0};
    ddpg_put(&trainer->ddpg, true, &state);
    model_put_number(&state, "step", (double)trainer->step);
    model_put_number(&state, "episodes", (double)trainer->episodes);
    return training_save_checkpoint(trainer->training, &state, fault);
}

static bool resume(struct ddpg_trainer *trainer, struct fault *fault)
{
    const struct training *training = trainer->training;
    if (!training->checkpoint)
        return !training->initial || ddpg_get(&trainer->ddpg, false, training->initial, fault);
    trainer->step = trainer->last_point_step = (long)model_number(training->checkpoint, "step", 0);
    trainer->episodes = (long)model_number(training->checkpoint, "episodes", 0);
    trainer->rng = rng_seeded(training->seed, trainer->step);
    return ddpg_get(&trainer->ddpg, true, training->checkpoint, fault);
}

static bool run(struct ddpg_trainer *trainer, struct fault *fault)
{
    if (!resume(trainer, fault))
        return false;
    trainer->last_update_step = trainer->step;
    trainer->first_update_step = trainer->step + trainer->recipe->warmup_steps;
    for (int lane = 0; lane < DDPG_LANES; lane++)
        begin_episode(trainer, lane);
    while (trainer->step < trainer->recipe->steps) {
        step_lanes(trainer);
        if (!learn(trainer, fault))
            return false;
        report(trainer);
        if (training_checkpoint_due(trainer->training) && !save_checkpoint(trainer, fault))
            return false;
    }
    return true;
}

bool ddpg_train(const struct training *training, const struct ddpg_recipe *recipe,
                const struct ddpg_environment *environment, struct model *model, struct figures *evaluation,
                struct fault *fault)
{
    struct replay_shape shape = replay_shape_of(recipe, environment->inputs, environment->actions);
    struct ddpg_trainer trainer = {.training = training,
                                   .recipe = recipe,
                                   .environment = environment,
                                   .replay = replay_new(&shape),
                                   .batch = NEW(struct transition, recipe->learner.batch),
                                   .rng = rng_seeded(training->seed, 0)};
    ddpg_init(&trainer.ddpg, &recipe->learner, environment->inputs, environment->actions, &trainer.rng);
    network_pass_init(&trainer.acting, &trainer.ddpg.actor.online, DDPG_LANES);
    bool trained = run(&trainer, fault);
    if (trained) {
        ddpg_put(&trainer.ddpg, false, model);
        figures_set(evaluation, "steps", (double)trainer.step);
        figures_set(evaluation, "episodes", (double)trainer.episodes);
        figures_set(evaluation, "updates", (double)trainer.ddpg.critic.adam.steps);
    }
    network_pass_close(&trainer.acting);
    ddpg_close(&trainer.ddpg);
    free(trainer.batch);
    replay_free(trainer.replay);
    return trained;
}

bool ddpg_check(const struct model *model, int inputs, int actions, struct fault *fault)
{
    struct network actor;
    bool fits = ddpg_get_actor(model, inputs, actions, &actor, fault);
    network_close(&actor);
    return fits;
}
