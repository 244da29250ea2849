/* Seeded random numbers (SplitMix64). A seed gives the same sequence on every machine. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

struct rng {
    uint64_t state;
};

static inline uint64_t hash_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Streams of one seed are independent, so parallel work can each take its own. */
static inline struct rng rng_seeded(uint64_t seed, uint64_t stream)
{
    return (struct rng){hash_mix(hash_mix(seed + 1) + stream)};
}

static inline uint64_t rng_bits(struct rng *rng)
{
    rng->state += 0x9e3779b97f4a7c15U;
    return hash_mix(rng->state);
}

/* In [0, 1). */
static inline double rng_unit(struct rng *rng)
{
    return (double)(rng_bits(rng) >> 11) * 0x1p-53;
}

static inline double rng_uniform(struct rng *rng, double low, double high)
{
    return low + (high - low) * rng_unit(rng);
}

/* From 0 to count - 1. */
static inline uint32_t rng_below(struct rng *rng, uint32_t count)
{
    return (uint32_t)(((rng_bits(rng) >> 32) * count) >> 32);
}

/* Both ends included. */
static inline int rng_between(struct rng *rng, int low, int high)
{
    return low + (int)rng_below(rng, (uint32_t)(high - low + 1));
}

static inline bool rng_chance(struct rng *rng, double probability)
{
    return rng_unit(rng) < probability;
}

static inline double rng_normal(struct rng *rng)
{
    double radius = sqrt(-2 * log(1 - rng_unit(rng)));
    return radius * cos(2 * M_PI * rng_unit(rng));
}
