#include "tests/unit/triage/subject.h"

#include "harness/triage/core.h"

#define WITH_NAN "'params': {'m': 3, 'n': 4}, 'tensors': {'x': {'except': {'2': 'nan'}}}"
#define WITH_GAPS "'params': {'m': 3, 'n': 4}, 'tensors': {'a': {'strides': [9, 1]}}"

static uint64_t hash_of(const kerf_examination *q)
{
    return kerf_core_hash(0, &q->trigger, &q->it, &q->verdict);
}

/* Users keep ids in their files of accepted findings. These are what `kerf run` of commit b3b41d1
 * gives for a plugin named "subject" that offers faulty_gemv. */
TEST(ids_are_those_of_earlier_versions)
{
    static const struct {
        gemv_fault fault;
        const char *id, *fields;
    } known[] = {
        {PAST_A_BLOCK, "ba89d398", "'params': {'m': 3, 'n': 99}, " CLUTTER},
        {IN_A_TAIL, "678c1a45", "'params': {'m': 3, 'n': 19}, " CLUTTER},
        {READS_PAST_X, "87ed44e8", "'params': {'m': 3, 'n': 4}"},
        {DROPS_BETA, "8c2bb72f", "'params': {'m': 3, 'n': 4, 'beta': 2}"},
        {DROPS_NAN, "ca0e35ef", WITH_NAN},
        {DROPS_SIGN, "043cf481", "'params': {'m': 3, 'n': 4}, " CLUTTER},
        {IGNORES_GAPS, "18547423", WITH_GAPS},
        {NEEDS_ALIGNED, "91d63bdc", "'params': {'m': 3, 'n': 4}, " CLUTTER},
        {AFTER_A_LONGER, "f17d3538",
         "'params': {'m': 2, 'n': 3}, 'schedule': {'mode': 'reused', 'others': [{'n': 9}]}"},
        {IN_A_POOL, "7a81e275", "'params': {'m': 3, 'n': 4}, 'schedule': {'pool': 8}"}};
    for (size_t i = 0; i < KERF_COUNT_OF(known); i++)
        assert_string_equal(finding_of(plant(known[i].fault), known[i].fields)->id, known[i].id);
}

TEST(a_threshold_may_move_without_changing_the_hash)
{
    kerf_examination *q = measured(PAST_A_BLOCK, "'params': {'m': 3, 'n': 99}");
    const int n = kerf_param_index(q->it.op, "n");
    const uint64_t before = hash_of(q);
    q->it.params[n].value = q->trigger.integers[n][0].min = 65;
    assert_int_equal(hash_of(q), before);
}

TEST(another_remainder_gives_another_hash)
{
    kerf_examination *q = measured(IN_A_TAIL, "'params': {'m': 3, 'n': 19}");
    const int n = kerf_param_index(q->it.op, "n");
    const uint64_t before = hash_of(q);
    q->it.params[n].value = 5;
    q->trigger.integers[n][0].members = 1 << 5;
    assert_int_not_equal(hash_of(q), before);
}

TEST(a_nan_is_exotic_and_a_negative_value_is_not)
{
    const kerf_examination *nan = measured(DROPS_NAN, WITH_NAN);
    const kerf_examination *sign = measured(DROPS_SIGN, "'params': {'m': 3, 'n': 4}, " CLUTTER);
    assert_true(kerf_core_is_exotic(&nan->trigger, &nan->it));
    assert_false(kerf_core_is_exotic(&sign->trigger, &sign->it));
}

TEST(a_core_is_within_a_case_that_has_all_that_it_needs)
{
    const kerf_trigger *gaps = &measured(IGNORES_GAPS, WITH_GAPS)->trigger;
    const kerf_trigger *block = &measured(PAST_A_BLOCK, "'params': {'m': 3, 'n': 99}")->trigger;
    assert_true(kerf_core_is_within(gaps, gemv_case(WITH_GAPS)));
    assert_false(kerf_core_is_within(gaps, gemv_case("'params': {'m': 3, 'n': 4}")));
    assert_true(kerf_core_is_within(block, gemv_case("'params': {'m': 2, 'n': 41, 'beta': 1}")));
    assert_false(kerf_core_is_within(block, gemv_case("'params': {'m': 2, 'n': 40, 'beta': 1}")));
}

TEST(a_fault_that_needs_nothing_unusual_takes_in_no_other)
{
    const kerf_examination *q = measured(DROPS_SIGN, "'params': {'m': 3, 'n': 4}, " CLUTTER);
    assert_false(
        kerf_core_is_within(&q->trigger, gemv_case("'params': {'m': 2, 'n': 41}, " CLUTTER)));
}

TEST(triggers_share_sizes_only_if_both_have_the_same_limits)
{
    const kerf_examination *tail = measured(IN_A_TAIL, "'params': {'m': 3, 'n': 19}");
    const kerf_examination *block = measured(PAST_A_BLOCK, "'params': {'m': 3, 'n': 99}");
    const kerf_examination *unlimited = measured(DROPS_NAN, WITH_NAN);
    const kerf_op *op = tail->it.op;
    assert_true(kerf_triggers_share_sizes(&tail->trigger, &tail->trigger, op));
    assert_false(kerf_triggers_share_sizes(&tail->trigger, &block->trigger, op));
    assert_false(kerf_triggers_share_sizes(&unlimited->trigger, &unlimited->trigger, op));
}

RUN_TESTS(cmocka_unit_test(ids_are_those_of_earlier_versions),
          cmocka_unit_test(a_threshold_may_move_without_changing_the_hash),
          cmocka_unit_test(another_remainder_gives_another_hash),
          cmocka_unit_test(a_nan_is_exotic_and_a_negative_value_is_not),
          cmocka_unit_test(a_core_is_within_a_case_that_has_all_that_it_needs),
          cmocka_unit_test(a_fault_that_needs_nothing_unusual_takes_in_no_other),
          cmocka_unit_test(triggers_share_sizes_only_if_both_have_the_same_limits))
