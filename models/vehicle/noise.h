/* Gusts and sensor noise. A control step draws up to 15 numbers, so each is the sum of four uniform ones:
 * a tenth of the cost of a true normal, with the same variance, and never beyond 3.5 deviations. */
#pragma once

#include "models/base/rng.h"
#include "models/base/vec.h"

static inline double noise_draw(struct rng *rng)
{
    uint64_t bits = rng_bits(rng);
    uint64_t pairs = (bits & 0xffff0000ffffU) + ((bits >> 16) & 0xffff0000ffffU);
    int32_t sum = (int32_t)(uint32_t)(pairs + (pairs >> 32)) - 2 * 0xffff;
    return sum * (1.7320508075688772 / 0x10000);
}

static inline struct vec3 noise_vec3(struct rng *rng, double deviation)
{
    struct vec3 noise = {0};
    if (deviation > 0) {
        noise.x = deviation * noise_draw(rng);
        noise.y = deviation * noise_draw(rng);
        noise.z = deviation * noise_draw(rng);
    }
    return noise;
}
