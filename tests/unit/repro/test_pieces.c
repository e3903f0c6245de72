#include "tests/unit/support.h"

#include "kerf/repro.h"

#include <string.h>

TEST(a_number_has_its_type_and_only_the_digits_that_it_needs)
{
    const float singles[] = {1, -0.0F, 0.1F, 16777216, 1e30F};
    assert_string_equal(kerf_repro_numbers(KERF_F32, singles, 5),
                        "1.0f, -0.0f, 0.1f, 16777216.0f, 1e+30f");
    assert_string_equal(kerf_repro_numbers(KERF_C128, (double[]){-2, 0.1}, 1), "-2.0, 0.1");
    assert_string_equal(kerf_repro_numbers(KERF_F16, (uint16_t[]){0x3c00, 0}, 2), "0x3c00, 0x0000");
    assert_string_equal(kerf_repro_numbers(KERF_I8, (int8_t[]){-128, 7}, 2), "-128, 7");
    assert_string_equal(kerf_repro_numbers(KERF_I64, (int64_t[]){INT64_MIN}, 1), "INT64_MIN");
    assert_string_equal(kerf_repro_numbers(KERF_I64, NULL, 0), "");
}

TEST(a_nan_keeps_its_sign_and_payload)
{
    const uint32_t bits[] = {0x7fc00000, 0xffc00000, 0x7fc00005, 0x7f800001, 0xff800000};
    assert_string_equal(kerf_repro_numbers(KERF_F32, bits, 5),
                        "NAN, -NAN, __builtin_nanf(\"0x5\"), __builtin_nansf(\"0x1\"), -INFINITY");
}

TEST(a_long_list_breaks_between_its_items_and_loses_none)
{
    enum { ITEMS = 500 };
    const char *list = kerf_repro_list("", "\"a, b\"");
    for (int i = 1; i < ITEMS; i++)
        list = kerf_repro_list(list, "\"a, b\"");
    int items = 0;
    for (const char *at = list; (at = strstr(at, "\"a, b\"")); at++)
        items++;
    assert_int_equal(items, ITEMS);
    for (const char *line = list; line; line = strchr(line + 1, '\n'))
        assert_in_range(strcspn(line + 1, "\n"), 1, 96);
}

RUN_TESTS(cmocka_unit_test(a_number_has_its_type_and_only_the_digits_that_it_needs),
          cmocka_unit_test(a_nan_keeps_its_sign_and_payload),
          cmocka_unit_test(a_long_list_breaks_between_its_items_and_loses_none))
