/* cmocka, with the headers that it needs first, and assertions on numbers and faults. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "models/base/fault.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_between(value, low, high)                                                                     \
    do {                                                                                                     \
        double measured_ = (value);                                                                          \
        if (!(measured_ >= (low) && measured_ <= (high)))                                                    \
            fail_msg("%s is %.10g, not in [%.10g, %.10g]", #value, measured_, (double)(low),                 \
                     (double)(high));                                                                        \
    } while (0)

#define assert_near(value, expected, tolerance)                                                              \
    assert_between(value, (expected) - (tolerance), (expected) + (tolerance))

#define assert_succeeds(call, fault)                                                                         \
    do {                                                                                                     \
        if (!(call))                                                                                         \
            fail_msg("%s: %s", fault_name((fault)->code), (fault)->detail);                                  \
    } while (0)
