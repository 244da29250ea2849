/* Vectors of floats in portable C. On x86-64 a function made by VECTORIZED is compiled twice, and the copy
 * for AVX2 and fused multiply-add is chosen at run time. */
#pragma once

#include <string.h>

#define INLINED static inline __attribute__((always_inline))

#ifdef __x86_64__
enum { LANES = 8 };
#define VECTORIZED(name, parameters, arguments)                                                              \
    __attribute__((target("avx2,fma,bmi,popcnt"))) static void name##_wide parameters                        \
    {                                                                                                        \
        name##_body arguments;                                                                               \
    }                                                                                                        \
    static void name parameters                                                                              \
    {                                                                                                        \
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&                               \
            __builtin_cpu_supports("bmi"))                                                                   \
            name##_wide arguments;                                                                           \
        else                                                                                                 \
            name##_body arguments;                                                                           \
    }
#else
enum { LANES = 4 };
#define VECTORIZED(name, parameters, arguments)                                                              \
    static void name parameters                                                                              \
    {                                                                                                        \
        name##_body arguments;                                                                               \
    }
#endif

/* They may lie at any float of an array. No function takes or returns one, as that depends on the target. */
typedef float floats __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
typedef int masks __attribute__((vector_size(LANES * sizeof(int))));

#define FLOATS_AT(pointer) (*(floats *)(pointer))
#define WHERE_POSITIVE(test, values) ((floats)((masks)(values) & ((test) > 0)))
