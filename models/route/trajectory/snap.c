/* A piece's cost is quadratic in the states at its two ends. So the unknown velocities, accelerations and
 * jerks meet in a positive definite system with a narrow band, which all three axes share. */
#include "models/route/trajectory/snap.h"

#include "models/base/memory.h"

enum { FREE = 3, BAND = 2 * FREE };

/* The integral of squared snap over one second, in position to jerk at the start and then at the end. */
static const double unit_cost[8][8] = {{100800, 50400, 10080, 840, -100800, 50400, -10080, 840},
                                       {50400, 25920, 5400, 480, -50400, 24480, -4680, 360},
                                       {10080, 5400, 1200, 120, -10080, 4680, -840, 60},
                                       {840, 480, 120, 16, -840, 360, -60, 4},
                                       {-100800, -50400, -10080, -840, 100800, -50400, 10080, -840},
                                       {50400, 24480, 4680, 360, -50400, 25920, -5400, 480},
                                       {-10080, -4680, -840, -60, 10080, -5400, 1200, -120},
                                       {840, 360, 60, 4, -840, 480, -120, 16}};

struct equation {
    double weights[BAND]; /* from the diagonal on */
    struct vec3 value;
};

/* Negative for what is given. */
static ptrdiff_t unknown_of(size_t piece, int term, size_t count)
{
    size_t knot = piece + term / 4;
    return term % 4 && knot > 0 && knot + 1 < count ? (ptrdiff_t)(FREE * (knot - 1)) + term % 4 - 1 : -1;
}

static void add_piece(const struct kinematics *knots, size_t piece, double duration_s, size_t count,
                      struct equation *equations)
{
    const struct kinematics *from = &knots[piece], *to = from + 1;
    struct vec3 given[8] = {{0},
                            from->velocity,
                            from->acceleration,
                            from->jerk,
                            vec3_sub(to->position, from->position),
                            to->velocity,
                            to->acceleration,
                            to->jerk};
    double powers[8] = {1};
    for (int i = 1; i < 8; i++)
        powers[i] = powers[i - 1] / duration_s;
    for (int i = 0; i < 8; i++) {
        ptrdiff_t row = unknown_of(piece, i, count);
        for (int k = 0; row >= 0 && k < 8; k++) {
            ptrdiff_t column = unknown_of(piece, k, count);
            double weight = unit_cost[i][k] * powers[7 - i % 4 - k % 4];
            if (column < 0)
                equations[row].value = vec3_sub(equations[row].value, vec3_scale(given[k], weight));
            else if (column >= row)
                equations[row].weights[column - row] += weight;
        }
    }
}

/* Leaves each unknown in its equation's value. */
static void solve(struct equation *equations, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        const struct equation *pivot = &equations[row];
        for (size_t below = 1; below < BAND && row + below < count; below++) {
            struct equation *other = &equations[row + below];
            double factor = pivot->weights[below] / pivot->weights[0];
            for (size_t k = below; k < BAND; k++)
                other->weights[k - below] -= factor * pivot->weights[k];
            other->value = vec3_sub(other->value, vec3_scale(pivot->value, factor));
        }
    }
    for (size_t row = count; row-- > 0;) {
        struct equation *equation = &equations[row];
        for (size_t k = 1; k < BAND && row + k < count; k++)
            equation->value = vec3_sub(equation->value, vec3_scale(equation[k].value, equation->weights[k]));
        equation->value = vec3_scale(equation->value, 1 / equation->weights[0]);
    }
}

void minimise_snap(struct kinematics *knots, const double *durations_s, size_t count)
{
    if (count < 3)
        return;
    struct equation *equations = NEW(struct equation, FREE * (count - 2));
    for (size_t piece = 0; piece + 1 < count; piece++)
        add_piece(knots, piece, durations_s[piece], count, equations);
    solve(equations, FREE * (count - 2));
    for (size_t i = 1; i + 1 < count; i++) {
        const struct equation *own = &equations[FREE * (i - 1)];
        knots[i] = (struct kinematics){knots[i].position, own[0].value, own[1].value, own[2].value};
    }
    free(equations);
}
