/* The evolutionary core on standard problems whose fronts are known, with the usual real-coded operators. */
#include "models/base/memory.h"
#include "planners/nsga2/evolution.h"
#include "planners/nsga2/hypervolume.h"
#include "tests/support/testing.h"

struct benchmark {
    size_t variables;
    struct vec3 (*evaluate)(const double *x, size_t count);
};

static struct vec3 zdt1(const double *x, size_t count)
{
    double g = 1;
    for (size_t i = 1; i < count; i++)
        g += 9 * x[i] / (double)(count - 1);
    return (struct vec3){x[0], g * (1 - sqrt(x[0] / g)), 0};
}

static struct vec3 dtlz2(const double *x, size_t count)
{
    double radius = 1, up = x[0] * M_PI / 2, round = x[1] * M_PI / 2;
    for (size_t i = 2; i < count; i++)
        radius += (x[i] - 0.5) * (x[i] - 0.5);
    return (struct vec3){radius * cos(up) * cos(round), radius * cos(up) * sin(round), radius * sin(up)};
}

static struct member create(void *context, size_t number, struct rng *rng, int thread_index)
{
    (void)number, (void)thread_index;
    const struct benchmark *benchmark = context;
    double *x = NEW(double, benchmark->variables);
    for (size_t i = 0; i < benchmark->variables; i++)
        x[i] = rng_unit(rng);
    return (struct member){x, benchmark->evaluate(x, benchmark->variables)};
}

/* Simulated binary crossover with index 15, and polynomial mutation with index 20. */
static struct member breed(void *context, const struct member *mother, const struct member *father,
                           struct rng *rng, int thread_index)
{
    (void)thread_index;
    const struct benchmark *benchmark = context;
    double *x = memory_copy(mother->genes, benchmark->variables, sizeof *x);
    for (size_t i = 0; i < benchmark->variables; i++) {
        double u = rng_unit(rng), v = rng_unit(rng);
        if (father && rng_chance(rng, 0.5)) {
            double other = ((double *)father->genes)[i],
                   spread = pow(u < 0.5 ? 2 * u : 1 / (2 - 2 * u), 1.0 / 16);
            x[i] = (x[i] + other + (rng_chance(rng, 0.5) ? spread : -spread) * (x[i] - other)) / 2;
        }
        if (rng_chance(rng, 1.0 / (double)benchmark->variables))
            x[i] += v < 0.5 ? pow(2 * v, 1.0 / 21) - 1 : 1 - pow(2 - 2 * v, 1.0 / 21);
        x[i] = clamp(x[i], 0, 1);
    }
    return (struct member){x, benchmark->evaluate(x, benchmark->variables)};
}

/* The inverted generational distance after 100 x 250 evaluations, as a mean over three seeds. */
static double distance_to_front(struct benchmark benchmark, enum worth_measure worth,
                                const struct vec3 *front, size_t count)
{
    struct problem problem = {&benchmark, worth, create, breed, free};
    struct evolution_settings settings = {
        .population = 100, .populations = 1, .generations = 249, .crossover = 0.9};
    double sum = 0;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        struct evolution evolution;
        evolve(&problem, &settings, seed, &(struct watch){0}, &evolution);
        assert_int_equal(evolution.evaluations, 25000);
        for (size_t i = 0; i < count; i++) {
            double least = INFINITY;
            for (size_t j = 0; j < evolution.populations[0].count; j++)
                least = lesser(least, vec3_distance(front[i], evolution.populations[0].items[j].objectives));
            sum += least;
        }
        evolution_clear(&problem, &evolution);
    }
    print_message("IGD %.4f\n", sum / 3 / (double)count);
    return sum / 3 / (double)count;
}

TEST(zdt1_reaches_its_front)
{
    struct vec3 front[100];
    for (int i = 0; i < 100; i++)
        front[i] = (struct vec3){i / 99.0, 1 - sqrt(i / 99.0), 0};
    assert_between(distance_to_front((struct benchmark){30, zdt1}, WORTH_CROWDING, front, 100), 0, 0.0048);
    assert_between(distance_to_front((struct benchmark){30, zdt1}, WORTH_HYPERVOLUME, front, 100), 0, 0.0048);
}

TEST(dtlz2_reaches_its_front)
{
    struct vec3 front[91];
    size_t count = 0;
    for (int i = 0; i <= 12; i++) {
        for (int j = 0; i + j <= 12; j++) {
            struct vec3 direction = {i, j, 12 - i - j};
            front[count++] = vec3_scale(direction, 1 / vec3_length(direction));
        }
    }
    assert_between(distance_to_front((struct benchmark){12, dtlz2}, WORTH_CROWDING, front, count), 0, 0.072);
    assert_between(distance_to_front((struct benchmark){12, dtlz2}, WORTH_HYPERVOLUME, front, count), 0,
                   0.072);
}

TEST(hypervolume_agrees_with_counting_cells)
{
    struct rng rng = rng_seeded(1, 0);
    for (int trial = 0; trial < 200; trial++) {
        struct vec3 points[12];
        for (size_t i = 0; i < COUNT(points); i++) /* on a grid, so that many values tie */
            points[i] = (struct vec3){rng_below(&rng, 9), rng_below(&rng, 9), rng_below(&rng, 9)};
        int cells = 0;
        for (int cell = 0; cell < 512; cell++) {
            bool is_covered = false;
            for (size_t i = 0; i < COUNT(points); i++)
                is_covered |= weakly_dominates(points[i], (struct vec3){cell & 7, cell >> 3 & 7, cell >> 6});
            cells += is_covered;
        }
        size_t order[COUNT(points)];
        double gains[COUNT(points)], sum = 0;
        size_t picked =
            hypervolume_pick(points, COUNT(points), (struct vec3){8, 8, 8}, COUNT(points), order, gains);
        for (size_t i = 0; i < picked; i++) {
            sum += gains[order[i]];
            assert_true(i == 0 || gains[order[i]] <= gains[order[i - 1]]);
        }
        assert_near(sum, cells, 1e-9);
        assert_near(hypervolume(points, COUNT(points), (struct vec3){8, 8, 8}), cells, 1e-9);
    }
}

TEST(a_feasible_member_beats_any_other_and_copies_come_after)
{
    struct member members[] = {{.objectives = {0, 0}, .violation = 2},
                               {.objectives = {9, 9}, .violation = 1},
                               {.objectives = {1, 5}},
                               {.objectives = {5, 1}},
                               {.objectives = {1, 5}},
                               {.objectives = {6, 6}}};
    nsga2_sort(&(struct population){members, COUNT(members)}, COUNT(members), WORTH_CROWDING);
    static const int ranks[] = {0, 0, 1, 2, 3, 4};
    for (size_t i = 0; i < COUNT(members); i++)
        assert_int_equal(members[i].rank, ranks[i]);
    assert_true(members[3].objectives.x == 6 && members[5].violation == 2);
}

TEST(migration_happens_in_the_first_half_as_asked)
{
    struct benchmark benchmark = {30, zdt1};
    struct problem problem = {&benchmark, WORTH_CROWDING, create, breed, free};
    for (enum migration migration = MIGRATION_LEARNED; migration <= MIGRATION_NONE; migration++) {
        struct evolution evolution;
        evolve(&problem, &(struct evolution_settings){20, 2, 100, 0.8, migration, 5, 4}, 1,
               &(struct watch){0}, &evolution);
        size_t as_first = 0;
        for (size_t i = 0; i < evolution.migrants.count; i++)
            as_first += evolution.migrants.items[i] == 4;
        assert_int_equal(evolution.migrants.count, migration == MIGRATION_NONE ? 0 : 10);
        assert_int_equal(as_first == 10, migration == MIGRATION_FIXED);
        assert_int_equal(evolution.populations[0].count + evolution.populations[1].count, 40);
        evolution_clear(&problem, &evolution);
    }
}

TEST(the_agent_learns_which_way_diversity_lies)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        struct rng rng = rng_seeded(1, 0);
        struct migration_agent agent = migration_agent_new(12, 48, (double[]){0.5, 0.5});
        double mean = 0;
        for (int step = 0; step < 200; step++) {
            double diversity = 0.5 + sign * 0.01 * (agent.migrants - 12);
            migration_decide(&agent, (double[]){diversity, diversity}, &rng);
            mean += agent.migrants / 200.0;
        }
        assert_between(sign * (mean - 12), 4, 12);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zdt1_reaches_its_front),
        cmocka_unit_test(dtlz2_reaches_its_front),
        cmocka_unit_test(hypervolume_agrees_with_counting_cells),
        cmocka_unit_test(a_feasible_member_beats_any_other_and_copies_come_after),
        cmocka_unit_test(migration_happens_in_the_first_half_as_asked),
        cmocka_unit_test(the_agent_learns_which_way_diversity_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
