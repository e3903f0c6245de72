#include "tests/unit/support.h"

#include "harness/triage/condition.h"

static void check_fit(bool (*fails)(int64_t n), int64_t failing, const char *expected)
{
    kerf_trial trials[130];
    kerf_text text = {0};
    for (int n = 0; n < 130; n++)
        trials[n] = (kerf_trial){n, n > 0 && fails(n) ? KERF_SAME_FAULT : KERF_GONE};
    const kerf_condition condition = kerf_condition_fit(trials, 130, failing);
    kerf_condition_describe(&condition, "n", &text);
    assert_string_equal(text.data, expected);
    assert_true(kerf_condition_holds(&condition, failing));
    assert_false(kerf_condition_holds(&condition, failing - 1));
    kerf_text_free(&text);
}

static bool past_a_block(int64_t n)
{
    return n > 40;
}

static bool in_a_tail(int64_t n)
{
    return n % 16 >= 1 && n % 16 <= 3;
}

static bool in_a_tail_after_a_block(int64_t n)
{
    return n > 12 && n % 6 == 5;
}

static bool in_a_small_case(int64_t n)
{
    return n >= 2 && n <= 3;
}

static bool in_a_tail_or_when_large(int64_t n)
{
    return n % 8 == 7 || n > 100;
}

TEST(thresholds_periods_and_ranges_are_told_apart)
{
    check_fit(past_a_block, 41, "n >= 41");
    check_fit(in_a_tail, 1, "n mod 16 in 1..3");
    check_fit(in_a_tail_after_a_block, 17, "n >= 17, n mod 6 = 5");
    check_fit(in_a_small_case, 2, "n in 2..3");
}

TEST(a_distant_second_fault_stays_outside_the_condition)
{
    check_fit(in_a_tail_or_when_large, 7, "n mod 8 = 7");
}

RUN_TESTS(cmocka_unit_test(thresholds_periods_and_ranges_are_told_apart),
          cmocka_unit_test(a_distant_second_fault_stays_outside_the_condition))
