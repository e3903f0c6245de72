#include "tests/unit/triage/subject.h"

#include "harness/case/json.h"

static void assert_same_case(const kerf_case *it, const char *fields)
{
    kerf_text got = {0};
    kerf_text expected = {0};
    kerf_case_to_json(it, &got);
    kerf_case_to_json(gemv_case(fields), &expected);
    assert_string_equal(got.data, expected.data);
    kerf_text_free(&got);
    kerf_text_free(&expected);
}

static void assert_shrinks(unsigned faults, const char *from, const char *to)
{
    assert_same_case(&minimized(faults, from)->it, to);
}

TEST(a_size_shrinks_to_its_threshold_and_all_else_becomes_plain)
{
    assert_shrinks(PAST_A_BLOCK, "'params': {'m': 9, 'n': 300, 'beta': 0.75}, " CLUTTER,
                   "'params': {'m': 1, 'n': 41}");
}

TEST(a_size_shrinks_past_values_that_pass)
{
    assert_shrinks(IN_A_TAIL, "'params': {'m': 4, 'n': 203}, " CLUTTER,
                   "'params': {'m': 1, 'n': 3}");
}

TEST(a_scalar_that_is_needed_becomes_one)
{
    assert_shrinks(DROPS_BETA, "'params': {'m': 4, 'n': 6, 'beta': -0.37}, " CLUTTER,
                   "'params': {'m': 1, 'n': 1, 'beta': 1}");
}

TEST(random_values_become_the_plainest_that_fail)
{
    assert_shrinks(
        DROPS_SIGN, "'params': {'m': 7, 'n': 12}, " CLUTTER,
        "'params': {'m': 1, 'n': 1}, 'tensors': {'a': {'fill': 'constant', 'value': -1}}");
}

TEST(one_nan_among_many_values_is_kept)
{
    assert_shrinks(DROPS_NAN,
                   "'params': {'m': 3, 'n': 50}, "
                   "'tensors': {'x': {'fill': 'uniform', 'except': {'9': 7, '37': 'nan'}}}",
                   "'params': {'m': 1, 'n': 1}, "
                   "'tensors': {'x': {'fill': 'constant', 'value': 'nan'}}");
}

TEST(a_gap_that_is_needed_shrinks_to_one_element)
{
    assert_shrinks(IGNORES_GAPS,
                   "'params': {'m': 5, 'n': 6}, 'tensors': {'a': {'strides': [90, 1]}}",
                   "'params': {'m': 2, 'n': 1}, 'tensors': {'a': {'strides': [2, 1]}}");
}

TEST(a_misalignment_becomes_the_least_offset_from_the_start_of_a_page)
{
    assert_shrinks(NEEDS_ALIGNED, "'params': {'m': 2, 'n': 10}, 'tensors': {'x': {'offset': 44}}",
                   "'params': {'m': 1, 'n': 1}, 'tensors': {'x': {'place': 'start', 'offset': 4}}");
}

TEST(an_overread_keeps_its_guard_and_does_not_become_another_fault)
{
    const kerf_examination *q =
        minimized(READS_PAST_X | DROPS_BETA, "'params': {'m': 8, 'n': 9, 'beta': 2}");
    assert_int_equal(q->verdict.signature.kind, KERF_OVERREAD);
    assert_same_case(&q->it, "'params': {'m': 2, 'n': 1}");
}

TEST(a_sequence_keeps_only_the_earlier_call_that_matters)
{
    assert_shrinks(AFTER_A_LONGER,
                   "'params': {'m': 3, 'n': 5}, 'schedule': {'mode': 'reused', 'fill': 'uniform', "
                   "'others': [{'n': 5}, {'m': 7}, {'m': 2, 'n': 30}]}",
                   "'params': {'m': 1, 'n': 1}, "
                   "'schedule': {'mode': 'reused', 'fill': 'ramp', 'others': [{'n': 2}]}");
}

TEST(a_pool_shrinks_to_the_fewest_threads_that_fail)
{
    assert_shrinks(IN_A_POOL, "'params': {'m': 3, 'n': 5}, 'schedule': {'pool': 16}",
                   "'params': {'m': 1, 'n': 1}, 'schedule': {'pool': 3}");
}

TEST(a_probe_without_budget_leaves_the_case_as_it_is)
{
    static const char fields[] = "'params': {'m': 9, 'n': 300}, " CLUTTER;
    kerf_examination *q = examine(plant(PAST_A_BLOCK), fields);
    q->probe.budget = 0;
    kerf_minimize(&q->probe, &q->it);
    assert_same_case(&q->it, fields);
}

static bool adopt_if_above_one(void *context, long double plainer)
{
    const bool fails = plainer > 1 && plainer < 1.1L;
    *(long double *)context = plainer;
    return fails;
}

TEST(a_number_loses_the_digits_that_it_does_not_need)
{
    long double adopted;
    assert_true(kerf_simplify_number(KERF_F32, 1.0637F, adopt_if_above_one, &adopted));
    assert_true(adopted == 1.0625L);
}

RUN_TESTS(cmocka_unit_test(a_size_shrinks_to_its_threshold_and_all_else_becomes_plain),
          cmocka_unit_test(a_size_shrinks_past_values_that_pass),
          cmocka_unit_test(a_scalar_that_is_needed_becomes_one),
          cmocka_unit_test(random_values_become_the_plainest_that_fail),
          cmocka_unit_test(one_nan_among_many_values_is_kept),
          cmocka_unit_test(a_gap_that_is_needed_shrinks_to_one_element),
          cmocka_unit_test(a_misalignment_becomes_the_least_offset_from_the_start_of_a_page),
          cmocka_unit_test(an_overread_keeps_its_guard_and_does_not_become_another_fault),
          cmocka_unit_test(a_sequence_keeps_only_the_earlier_call_that_matters),
          cmocka_unit_test(a_pool_shrinks_to_the_fewest_threads_that_fail),
          cmocka_unit_test(a_probe_without_budget_leaves_the_case_as_it_is),
          cmocka_unit_test(a_number_loses_the_digits_that_it_does_not_need))
