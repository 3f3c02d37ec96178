/* cmocka, and what the unit tests share. */
#ifndef HLD_TESTS_UNIT_H
#define HLD_TESTS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define CMOCKA_DISABLE_DEPRECATION_WARNINGS /* cmocka 2 renames checks that 1.1 knows by old       \
                                               names. */
#include <cmocka.h>

#define TEST(name) static void name([[maybe_unused]] void **state)

#define assert_ok(call) assert_int_equal(call, HLD_OK)
#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double actual_value = (actual), expected_value = (expected);                               \
        if (!(fabs(actual_value - expected_value) <= (tolerance)))                                 \
            fail_msg("%s is %.12g, not %.12g", #actual, actual_value, expected_value);             \
    } while (0)

#define SHIPPED_MODEL SOURCE_DIR "/models/en-fast.hld"

#endif
