/* DDPG on a task whose answer is known, and the training loop of the flight tasks. */
#include "models/base/memory.h"
#include "planners/simulation/follow_task.h"
#include "planners/simulation/landing_task.h"
#include "tests/support/testing.h"

enum { BATCH = 32 };
static const struct ddpg_settings small = {{32}, 1, BATCH, 1e-3F, 3e-3F, 0.05F, 0};

static float act(struct ddpg *ddpg, float observation, int action)
{
    return ddpg_act(&ddpg->actor.online, &ddpg->actor.pass, &observation, 1)[action];
}

/* Each episode is one step, and the best action is minus half the observation. */
static void learn_to_oppose(struct ddpg *ddpg, int updates, struct rng rng)
{
    float observations[BATCH], actions[BATCH];
    struct transition batch[BATCH];
    for (int update = 0; update < updates; update++) {
        for (int i = 0; i < BATCH; i++) {
            observations[i] = (float)rng_uniform(&rng, -1, 1);
            actions[i] = (float)rng_uniform(&rng, -1, 1);
            float miss = actions[i] + observations[i] / 2;
            batch[i] = (struct transition){&observations[i], &actions[i], &observations[i], -fabsf(miss), 0};
        }
        ddpg_update(ddpg, batch, 1 - (float)update / (float)updates);
    }
}

TEST(it_finds_the_best_action)
{
    struct rng rng = rng_seeded(1, 0);
    struct ddpg ddpg;
    struct ddpg_settings deeper = small;
    deeper.hidden[deeper.hidden_count++] = 32;
    ddpg_init(&ddpg, &deeper, 1, 1, &rng);
    learn_to_oppose(&ddpg, 4000, rng);
    for (int i = -2; i <= 2; i++)
        assert_near(act(&ddpg, 0.4F * (float)i, 0), -0.2 * i, 0.06);
    ddpg_close(&ddpg);
}

TEST(a_checkpoint_goes_on_exactly)
{
    struct rng rng = rng_seeded(2, 0);
    struct ddpg first, second;
    struct model checkpoint = {0};
    struct fault fault;
    ddpg_init(&first, &small, 1, 1, &rng);
    ddpg_init(&second, &small, 1, 1, &rng);
    learn_to_oppose(&first, 50, rng);
    ddpg_put(&first, true, &checkpoint);
    assert_succeeds(ddpg_get(&second, true, &checkpoint, &fault), &fault);
    learn_to_oppose(&first, 50, rng);
    learn_to_oppose(&second, 50, rng);
    assert_true(act(&first, 0.3F, 0) == act(&second, 0.3F, 0));
    model_clear(&checkpoint);
    ddpg_close(&first);
    ddpg_close(&second);
}

TEST(a_nudge_moves_the_advised_actions_by_its_amount)
{
    struct rng rng = rng_seeded(3, 0);
    struct ddpg ddpg;
    ddpg_init(&ddpg, &small, 1, 3, &rng);
    const float observation = 0.5F, signs[] = {1, 0, -1};
    float before[3];
    for (int i = 0; i < 3; i++)
        before[i] = act(&ddpg, observation, i);
    ddpg_nudge(&ddpg, &observation, signs, 0.05F);
    for (int i = 0; i < 3; i++)
        assert_near(act(&ddpg, observation, i) - before[i], 0.05 * signs[i], 0.002);
    ddpg_close(&ddpg);
}

struct onlooker {
    double first_step;
    int asked;
    struct model checkpoint;
};

static void note_point(void *listener, const struct figures *point)
{
    struct onlooker *onlooker = listener;
    if (onlooker->first_step == 0)
        onlooker->first_step = figures_number(point, "step");
}

static bool halfway(void *listener)
{
    return ++((struct onlooker *)listener)->asked == 100;
}

static bool keep_checkpoint(void *listener, struct model *checkpoint, struct fault *fault)
{
    (void)fault;
    ((struct onlooker *)listener)->checkpoint = *checkpoint;
    *checkpoint = (struct model){0};
    return true;
}

/* Returns one of the actor's biases, as a fingerprint. */
static float train_briefly(const struct training_task *task, const struct training *training,
                           struct figures *evaluation)
{
    struct model model = {0};
    struct fault fault;
    figures_clear(evaluation);
    assert_succeeds(task->train(training, &model, evaluation, &fault), &fault);
    assert_succeeds(task->check(&model, &fault), &fault);
    float bias = model_tensor(&model, "actor.1.bias")->values[GAIN_KD];
    model_clear(&model);
    return bias;
}

static void shorten(struct ddpg_recipe *recipe)
{
    recipe->learner = small;
    recipe->steps = 3200;
    recipe->replay = 2000;
    recipe->warmup_steps = 320;
    recipe->evaluation_cases = 2;
}

TEST(training_repeats_with_its_seed_and_resumes_from_a_checkpoint)
{
    struct ddpg_recipe recipe = follow_recipe(false);
    shorten(&recipe);
    struct onlooker saving = {0}, resumed = {0};
    struct figures evaluation = {0};
    struct training training = {.seed = 4, .options = &recipe, .watch = &(struct watch){0}};
    float bias = train_briefly(&follow_training, &training, &evaluation);
    training.listener = &saving;
    training.wants_checkpoint = halfway;
    training.on_checkpoint = keep_checkpoint;
    assert_true(train_briefly(&follow_training, &training, &evaluation) == bias);

    training = (struct training){.seed = 4,
                                 .options = &recipe,
                                 .watch = training.watch,
                                 .checkpoint = &saving.checkpoint,
                                 .listener = &resumed,
                                 .on_point = note_point};
    train_briefly(&follow_training, &training, &evaluation);
    assert_between(resumed.first_step, 1601, 3200);
    assert_near(figures_number(&evaluation, "steps"), 3200, 0);
    model_clear(&saving.checkpoint);
    figures_clear(&evaluation);
}

static bool advise_on_damping(void *listener, void *advice)
{
    *(struct landing_advice *)advice = (struct landing_advice){.signs[GAIN_KD] = *(float *)listener};
    return true;
}

TEST(advice_teaches_the_landing_actor)
{
    struct landing_recipe recipe = landing_recipe(false);
    shorten(&recipe.ddpg);
    recipe.ddpg.learner.actor_rate = 0;
    struct figures evaluation = {0};
    for (int i = 0; i < 2; i++) {
        float sign = i ? 1 : -1;
        struct training training = {.options = &recipe,
                                    .watch = &(struct watch){0},
                                    .listener = &sign,
                                    .next_advice = advise_on_damping};
        assert_true(sign * train_briefly(&landing_training, &training, &evaluation) > 0);
        assert_near(figures_number(&evaluation, "advice_taken"), 200, 0);
    }
    figures_clear(&evaluation);
}

struct late_adviser {
    int waiting, posted;
};

/* Speaks just as each landing in view ends. */
static void advise_at_the_end(void *listener, const char *name, const struct figures *state)
{
    struct late_adviser *adviser = listener;
    (void)name;
    if (figures_find(state, "outcome")) {
        adviser->waiting += 3;
        adviser->posted += 3;
    }
}

static bool take_waiting(void *listener, void *advice)
{
    struct late_adviser *adviser = listener;
    *(struct landing_advice *)advice = (struct landing_advice){.signs[GAIN_KD] = 1};
    return adviser->waiting > 0 && adviser->waiting--;
}

TEST(advice_between_shown_landings_reaches_no_episode)
{
    struct landing_recipe recipe = landing_recipe(false);
    shorten(&recipe.ddpg);
    recipe.ddpg.steps = 16000;
    recipe.paced_episodes = 2;
    recipe.pace = 1000;
    struct late_adviser adviser = {0};
    struct figures evaluation = {0};
    struct training training = {.options = &recipe, .watch = &(struct watch){0}, .listener = &adviser};
    float unadvised = train_briefly(&landing_training, &training, &evaluation);
    training.on_event = advise_at_the_end;
    training.next_advice = take_waiting;
    assert_true(train_briefly(&landing_training, &training, &evaluation) == unadvised);
    assert_int_equal(adviser.posted, 6);
    assert_near(figures_number(&evaluation, "advice_taken"), 0, 0);
    assert_near(figures_number(&evaluation, "advice_dropped"), 6, 0);
    figures_clear(&evaluation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_best_action),
        cmocka_unit_test(a_checkpoint_goes_on_exactly),
        cmocka_unit_test(a_nudge_moves_the_advised_actions_by_its_amount),
        cmocka_unit_test(training_repeats_with_its_seed_and_resumes_from_a_checkpoint),
        cmocka_unit_test(advice_teaches_the_landing_actor),
        cmocka_unit_test(advice_between_shown_landings_reaches_no_episode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
