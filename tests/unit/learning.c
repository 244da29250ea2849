#include <string.h>

#include "models/base/memory.h"
#include "models/learning/double_dqn.h"
#include "models/learning/matrix.h"
#include "models/learning/model.h"
#include "models/learning/replay.h"
#include "tests/support/testing.h"

static void randomize(float *values, size_t count, struct rng *rng)
{
    for (size_t i = 0; i < count; i++)
        values[i] = rng_chance(rng, 0.3) ? 0 : (float)rng_uniform(rng, -1, 1);
}

static float *random_floats(size_t count, struct rng *rng)
{
    float *values = NEW(float, count);
    randomize(values, count, rng);
    return values;
}

static struct network random_network(const int *widths, int layer_count, struct rng *rng)
{
    struct network network;
    network_init(&network, widths, layer_count);
    for (size_t i = 0; i < network.parameter_count; i++)
        network.parameters[i] = (float)rng_uniform(rng, -0.7, 0.7);
    return network;
}

static double plain_entry(const struct product *p, int row, int column)
{
    double sum = p->bias ? p->bias[column] : 0;
    for (int k = 0; k < p->depth; k++)
        sum += (double)p->left[p->left_is_transposed ? k * p->rows + row : row * p->depth + k] *
               p->right[k * p->columns + column];
    return (p->rectify && sum < 0) || (p->gate && p->gate[row * p->columns + column] <= 0) ? 0 : sum;
}

TEST(products_of_any_shape_match_the_plain_sum)
{
    struct rng rng = rng_seeded(1, 0);
    for (int trial = 0; trial < 200; trial++) {
        int rows = trial % 5 ? rng_between(&rng, 1, trial % 20 == 1 ? 250 : 20) : 1;
        int depth = rng_between(&rng, 1, trial % 3 ? 20 : 600),
            columns = trial % 7 < 2 ? 128 : rng_between(&rng, 1, 90);
        float *left = random_floats(rows * depth, &rng), *right = random_floats(depth * columns, &rng);
        float *bias = random_floats(columns, &rng), *gate = random_floats(rows * columns, &rng);
        uint64_t flags = rng_bits(&rng);
        struct product p = {rows,
                            depth,
                            columns,
                            left,
                            right,
                            flags & 1,
                            flags & 2 ? bias : NULL,
                            flags & 4,
                            flags & 8 ? gate : NULL,
                            random_floats(rows * columns, &rng)};
        matrix_multiply(&p);
        for (int at = 0; at < rows * columns; at++)
            assert_near(p.out[at], plain_entry(&p, at / columns, at % columns), 1e-4);
        matrix_transpose(gate, rows, columns, p.out);
        for (int at = 0; at < rows * columns; at++)
            assert_true(p.out[at % columns * rows + at / columns] == gate[at]);
        float *blocks[] = {left, right, bias, gate, p.out};
        for (size_t i = 0; i < COUNT(blocks); i++)
            free(blocks[i]);
    }
}

/* A ReLU's kink may lie on one side of a value, so the slope on either side will do. */
static void assert_gradient(double (*loss)(void *), void *argument, float *values, const float *gradient,
                            size_t count)
{
    const float step = 1e-3F;
    double middle = loss(argument), steepest = 0;
    for (size_t i = 0; i < count; i++) {
        float value = values[i];
        values[i] = value + step;
        double above = (loss(argument) - middle) / step;
        values[i] = value - step;
        double below = (middle - loss(argument)) / step;
        values[i] = value;
        assert_between(gradient[i], lesser(above, below) - 3e-3, greater(above, below) + 3e-3);
        steepest = greater(steepest, fabs(above));
    }
    assert_true(steepest > 0.1);
}

enum { ROWS = 7, INPUTS = 5, ACTIONS = 4 };
static const int small_widths[] = {INPUTS, 18, 9, ACTIONS + 1};

struct weighted_sum {
    struct network network;
    struct network_pass pass;
    float inputs[ROWS * INPUTS], weights[ROWS * (ACTIONS + 1)];
};

static double weighted_sum(void *argument)
{
    struct weighted_sum *sum = argument;
    const float *outputs = network_forward(&sum->network, &sum->pass, sum->inputs, ROWS);
    double total = 0;
    for (size_t i = 0; i < COUNT(sum->weights); i++)
        total += (double)outputs[i] * sum->weights[i];
    return total;
}

TEST(network_gradients_match_finite_differences)
{
    struct rng rng = rng_seeded(2, 0);
    struct weighted_sum sum = {random_network(small_widths, 3, &rng)};
    network_pass_init(&sum.pass, &sum.network, ROWS);
    randomize(sum.inputs, COUNT(sum.inputs), &rng);
    randomize(sum.weights, COUNT(sum.weights), &rng);
    float *at_parameters = NEW(float, sum.network.parameter_count), at_inputs[ROWS * INPUTS];
    weighted_sum(&sum);
    network_backward(&sum.network, &sum.pass, sum.weights, at_parameters, at_inputs);
    assert_gradient(weighted_sum, &sum, sum.network.parameters, at_parameters, sum.network.parameter_count);
    assert_gradient(weighted_sum, &sum, sum.inputs, at_inputs, COUNT(at_inputs));
    free(at_parameters);
    network_pass_close(&sum.pass);
    network_close(&sum.network);
}

static double learner_loss(void *learner)
{
    return double_dqn_update(learner, 0);
}

TEST(the_double_dqn_and_teacher_losses_match_finite_differences)
{
    struct rng rng = rng_seeded(3, 0);
    struct network network = random_network(small_widths, 3, &rng);
    struct double_dqn learner;
    double_dqn_init(&learner, &network, &(struct double_dqn_settings){ROWS, 4, 1000000, 2, 0.3F});
    struct double_dqn_batch *batch = &learner.batch;
    randomize(batch->inputs, ROWS * INPUTS, &rng);
    randomize(batch->next_inputs, ROWS * INPUTS, &rng);
    randomize(batch->regrets, ROWS * ACTIONS, &rng);
    randomize(batch->rewards, ROWS, &rng);
    for (int row = 0; row < ROWS; row++) {
        batch->actions[row] = row % ACTIONS;
        batch->discounts[row] = 0.9F;
        batch->known[row * ACTIONS + (row + 1) % ACTIONS] = batch->next_known[row * ACTIONS] = -INFINITY;
    }
    learner_loss(&learner);
    float *gradient = memory_copy(learner.adam.gradient, network.parameter_count, sizeof(float));
    assert_gradient(learner_loss, &learner, learner.online.parameters, gradient, network.parameter_count);
    free(gradient);
    double_dqn_close(&learner);
    network_close(&network);
}

TEST(the_online_network_chooses_among_legal_actions_and_the_target_values_the_choice)
{
    struct network network;
    network_init(&network, (int[]){1, 4}, 1);
    struct double_dqn learner;
    double_dqn_init(&learner, &network, &(struct double_dqn_settings){1, 1, 100});
    memcpy(network_biases(&learner.online, 0), (float[]){9, 2, 1, 0}, 4 * sizeof(float));
    memcpy(network_biases(&learner.target, 0), (float[]){0, -3, 3, 10}, 4 * sizeof(float));
    learner.batch.next_known[0] = -INFINITY;
    learner.batch.rewards[0] = 1;
    learner.batch.discounts[0] = 0.5F;
    double_dqn_update(&learner, 0);
    assert_near(learner.targets[0], 1 + 0.5 * (10 - 3), 1e-6);
    double_dqn_close(&learner);
    network_close(&network);
}

TEST(a_cancelled_update_changes_nothing)
{
    struct network network;
    network_init(&network, (int[]){1, 4}, 1);
    atomic_bool cancelled = false;
    struct watch watch = {&cancelled};
    struct double_dqn learner;
    double_dqn_init(&learner, &network, &(struct double_dqn_settings){1, 1, 100, .watch = &watch});
    learner.batch.rewards[0] = 1;
    double_dqn_update(&learner, 0.1F);
    float bias = network_biases(&learner.online, 0)[0];
    assert_true(bias > 0);
    cancelled = true;
    double_dqn_update(&learner, 0.1F);
    assert_near(network_biases(&learner.online, 0)[0], bias, 0);
    double_dqn_close(&learner);
    network_close(&network);
}

TEST(adam_follows_its_published_formula)
{
    struct network network;
    struct adam adam;
    network_init(&network, (int[]){1, 1}, 1);
    adam_init(&adam, &network);
    double mean = 0, square = 0, expected = 0;
    for (int step = 1; step <= 30; step++) {
        double gradient = sin(step);
        mean = 0.9 * mean + 0.1 * gradient;
        square = 0.999 * square + 0.001 * gradient * gradient;
        expected -= 0.01 * mean / (1 - pow(0.9, step)) / (sqrt(square / (1 - pow(0.999, step))) + 1e-8);
        adam.gradient[0] = (float)gradient;
        adam_step(&adam, &network, 0.01F);
        assert_near(network.parameters[0], expected, 1e-6);
    }
    adam_close(&adam);
    network_close(&network);
}

/* Each lane's episodes last 5 steps. Lane 0's end by themselves and lane 1's are cut short. */
TEST(replay_sums_returns_within_an_episode_while_its_ring_comes_round)
{
    struct replay *replay = replay_new(&(struct replay_shape){50, 2, sizeof(int), sizeof(int), 3, 0.5F});
    struct rng rng = rng_seeded(4, 0);
    for (int time = 0; time < 400; time++) {
        for (int lane = 0; lane < 2; lane++) {
            replay_add(replay, lane, &time, &lane, (float)time);
            if (time % 5 == 4)
                replay_end(replay, lane, lane ? &(int){time + 1} : NULL);
        }
        assert_true((replay_count(replay) > 0) == (time >= 3));
        if (time < 3)
            continue;
        struct transition drawn;
        replay_draw(replay, &rng, &drawn, 1);
        int first = *(const int *)drawn.observation, left = 5 - first % 5, steps = left < 3 ? left : 3;
        double reward = 0;
        for (int i = 0; i < steps; i++)
            reward += pow(0.5, i) * (first + i);
        bool is_terminal = *(const int *)drawn.action == 0 && left <= 3;
        assert_near(drawn.reward, reward, 1e-4);
        assert_near(drawn.discount, is_terminal ? 0 : pow(0.5, steps), 0);
        assert_true(is_terminal || *(const int *)drawn.next == first + steps);
        assert_true(first > time - 25);
    }
    replay_free(replay);
}

TEST(a_network_comes_back_from_a_model_only_in_its_own_shape)
{
    struct rng rng = rng_seeded(5, 0);
    struct network network = random_network(small_widths, 3, &rng), back;
    struct model model = {0};
    struct fault fault;
    model_put_network(&model, "q", &network);
    assert_succeeds(model_get_network(&model, "q", INPUTS, ACTIONS + 1, &back, &fault), &fault);
    assert_memory_equal(back.parameters, network.parameters, network.parameter_count * sizeof(float));
    network_close(&back);
    assert_false(model_get_network(&model, "q", INPUTS + 1, ACTIONS + 1, &back, &fault));
    assert_false(model_get_network(&model, "q", INPUTS, ACTIONS, &back, &fault));
    assert_false(model_get_network(&model, "actor", INPUTS, ACTIONS + 1, &back, &fault));
    assert_int_equal(fault.code, FAULT_UNSUPPORTED_MODEL);
    model_clear(&model);
    network_close(&network);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_of_any_shape_match_the_plain_sum),
        cmocka_unit_test(network_gradients_match_finite_differences),
        cmocka_unit_test(the_double_dqn_and_teacher_losses_match_finite_differences),
        cmocka_unit_test(the_online_network_chooses_among_legal_actions_and_the_target_values_the_choice),
        cmocka_unit_test(a_cancelled_update_changes_nothing),
        cmocka_unit_test(adam_follows_its_published_formula),
        cmocka_unit_test(replay_sums_returns_within_an_episode_while_its_ring_comes_round),
        cmocka_unit_test(a_network_comes_back_from_a_model_only_in_its_own_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
