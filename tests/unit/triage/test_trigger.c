#include "tests/unit/triage/subject.h"

static void assert_says(const kerf_examination *q, const char *needed, const char *ignored)
{
    kerf_text needs = {0};
    kerf_text ignores = {0};
    kerf_trigger_describe(&q->trigger, &q->kernel->domain, &q->it, &needs, &ignores);
    assert_string_equal(kerf_text_string(&needs), needed);
    assert_string_equal(kerf_text_string(&ignores), ignored);
    kerf_text_free(&needs);
    kerf_text_free(&ignores);
}

static bool matches(const kerf_examination *q, const char *fields)
{
    return kerf_trigger_matches(&q->trigger, gemv_case(fields));
}

TEST(a_size_that_a_fault_needs_is_named_and_the_rest_is_not)
{
    assert_says(measured(PAST_A_BLOCK, "'params': {'m': 3, 'n': 99}"), "n >= 41",
                "m, beta, strides, special values");
}

TEST(a_trigger_of_a_tail_matches_just_the_sizes_that_fail)
{
    const kerf_examination *q = measured(IN_A_TAIL, "'params': {'m': 3, 'n': 19}");
    for (int n = 1; n < 600; n++) {
        char fields[512];
        snprintf(fields, sizeof fields, "'params': {'m': %d, 'n': %d}, " CLUTTER, 1 + n % 5, n);
        assert_int_equal(matches(q, fields), n % 8 == 3);
    }
}

TEST(a_scalar_is_matched_by_its_class)
{
    const kerf_examination *q = measured(DROPS_BETA, "'params': {'m': 3, 'n': 4, 'beta': 2}");
    assert_says(q, "beta != 0", "m, n, strides, special values");
    assert_true(matches(q, "'params': {'m': 8, 'n': 2, 'beta': -0.3}"));
    assert_false(matches(q, "'params': {'m': 8, 'n': 2, 'beta': 0}"));
}

TEST(a_special_value_must_be_in_the_tensor_that_needs_it)
{
    const kerf_examination *q = measured(
        DROPS_NAN, "'params': {'m': 3, 'n': 4}, 'tensors': {'x': {'except': {'2': 'nan'}}}");
    assert_says(q, "x holds nan", "m, n, beta, strides");
    assert_true(
        matches(q, "'params': {'m': 2, 'n': 9}, 'tensors': {'x': {'except': {'8': 'nan'}}}"));
    assert_false(
        matches(q, "'params': {'m': 2, 'n': 9}, 'tensors': {'x': {'except': {'8': 'inf'}}}"));
    assert_false(
        matches(q, "'params': {'m': 2, 'n': 9}, 'tensors': {'a': {'except': {'8': 'nan'}}}"));
}

TEST(a_layout_is_matched_by_its_class)
{
    const kerf_examination *q =
        measured(IGNORES_GAPS, "'params': {'m': 3, 'n': 4}, 'tensors': {'a': {'strides': [9, 1]}}");
    assert_says(q, "m >= 2, a is gapped", "n, beta, special values");
    assert_true(matches(q, "'params': {'m': 6, 'n': 2}, 'tensors': {'a': {'strides': [70, 1]}}"));
    assert_false(matches(q, "'params': {'m': 6, 'n': 2}"));
}

TEST(placement_is_named_but_does_not_narrow_a_match)
{
    const kerf_examination *q = measured(NEEDS_ALIGNED, "'params': {'m': 3, 'n': 4}, " CLUTTER);
    assert_says(q, "x is unaligned", "m, n, beta, strides, special values");
    assert_true(matches(q, "'params': {'m': 3, 'n': 4}, 'tensors': {'x': {'place': 'start'}}"));
}

TEST(a_trigger_of_a_sequence_matches_no_single_call)
{
    static const char sequence[] =
        "'params': {'m': 1, 'n': 1}, 'schedule': {'mode': 'reused', 'others': [{'n': 9}]}";
    const kerf_examination *q = measured(AFTER_A_LONGER, sequence);
    assert_true(matches(q, sequence));
    assert_false(matches(q, "'params': {'m': 1, 'n': 1}"));
}

TEST(a_trigger_that_was_never_measured_matches_nothing)
{
    assert_false(kerf_trigger_matches(&(kerf_trigger){0}, gemv_case("'params': {'m': 1, 'n': 1}")));
}

RUN_TESTS(cmocka_unit_test(a_size_that_a_fault_needs_is_named_and_the_rest_is_not),
          cmocka_unit_test(a_trigger_of_a_tail_matches_just_the_sizes_that_fail),
          cmocka_unit_test(a_scalar_is_matched_by_its_class),
          cmocka_unit_test(a_special_value_must_be_in_the_tensor_that_needs_it),
          cmocka_unit_test(a_layout_is_matched_by_its_class),
          cmocka_unit_test(placement_is_named_but_does_not_narrow_a_match),
          cmocka_unit_test(a_trigger_of_a_sequence_matches_no_single_call),
          cmocka_unit_test(a_trigger_that_was_never_measured_matches_nothing))
