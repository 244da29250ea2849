/* Ridged gradient noise. Each finer layer is weighted by the one before it, which leaves valley floors smooth
 * and crests rough, as erosion does. */
#include "models/world/terrain/mountains.h"

#include "models/base/memory.h"
#include "models/base/rng.h"
#include "models/base/vec.h"

#define WIDEST_FEATURE_M 9000.0
enum { LAYERS = 6 };

static double corner_slope(uint64_t seed, int64_t i, int64_t j, double dx, double dy)
{
    uint64_t bits = hash_mix(seed + (uint64_t)i * 0x9e3779b97f4a7c15U + (uint64_t)j * 0xc2b2ae3d27d4eb4fU);
    return ((double)(bits & 0xffff) / 32768 - 1) * dx + ((double)(bits >> 48) / 32768 - 1) * dy;
}

static double ease(double t)
{
    return t * t * t * (t * (6 * t - 15) + 10);
}

static double noise(uint64_t seed, struct vec2 at)
{
    int64_t i = (int64_t)floor(at.x), j = (int64_t)floor(at.y);
    double x = at.x - (double)i, y = at.y - (double)j, u = ease(x), v = ease(y);
    double south = corner_slope(seed, i, j, x, y) * (1 - u) + corner_slope(seed, i + 1, j, x - 1, y) * u;
    double north =
        corner_slope(seed, i, j + 1, x, y - 1) * (1 - u) + corner_slope(seed, i + 1, j + 1, x - 1, y - 1) * u;
    return south * (1 - v) + north * v;
}

static double height_m(uint64_t seed, struct vec2 at)
{
    double sum = 0, amplitude = 1, weight = 1;
    for (int layer = 0; layer < LAYERS; layer++) {
        double ridge = greater(0, 1 - 2 * fabs(noise(seed + (uint64_t)layer, at)));
        sum += ridge * ridge * amplitude * weight;
        weight = lesser(1, 0.25 + ridge * weight);
        amplitude *= 0.45;
        /* Turned, so that the layers' lattices do not line up. */
        at = (struct vec2){1.6 * at.x - 1.2 * at.y + 0.37, 1.2 * at.x + 1.6 * at.y + 0.71};
    }
    return 500 + 1100 * sum;
}

float *mountains_generate(int columns, int rows, double cell_m, uint64_t seed)
{
    float *heights = NEW(float, (size_t)columns *rows);
    double step = cell_m / WIDEST_FEATURE_M;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            heights[(size_t)row * columns + column] =
                (float)height_m(hash_mix(seed), (struct vec2){column * step + 0.3, row * step + 0.4});
    return heights;
}
