#include "tests/unit/triage/subject.h"

static kerf_harm harm_of(const kerf_investigator *investigator, const char *fields)
{
    const kerf_case *it = gemv_case(fields);
    return kerf_harm_of(it, verdict_of(investigator, it));
}

TEST(a_case_has_one_key_whatever_comes_of_it_and_wherever_it_came_from)
{
    const kerf_harm failed = harm_of(plant(PAST_A_BLOCK), "'params': {'m': 2, 'n': 50}");
    const kerf_investigator *sound = plant(0);
    const kerf_harm passed = harm_of(sound, "'params': {'m': 2, 'n': 50}, 'kernel': 'other'");
    assert_int_equal(passed.key, failed.key);
    assert_int_equal(passed.symptom, 0);
    assert_int_not_equal(failed.symptom, 0);
    assert_int_not_equal(harm_of(sound, "'params': {'m': 2, 'n': 51}").key, failed.key);
}

TEST(kind_side_and_subject_make_a_symptom_and_the_library_does_not)
{
    const uint32_t symptom = kerf_symptom_of(&(kerf_signature){KERF_OVERREAD, KERF_AFTER, "x"});
    assert_int_equal(kerf_symptom_of(&(kerf_signature){KERF_OVERREAD, KERF_AFTER, "x", 2}),
                     symptom);
    assert_int_not_equal(kerf_symptom_of(&(kerf_signature){KERF_OVERWRITE, KERF_AFTER, "x"}),
                         symptom);
    assert_int_not_equal(kerf_symptom_of(&(kerf_signature){KERF_OVERREAD, KERF_BEFORE, "x"}),
                         symptom);
    assert_int_not_equal(kerf_symptom_of(&(kerf_signature){KERF_OVERREAD, KERF_AFTER, "y"}),
                         symptom);
}

TEST(a_relative_error_counts_only_with_ordinary_values)
{
    const kerf_investigator *investigator = plant(PAST_A_BLOCK);
    const kerf_harm ordinary = harm_of(investigator, "'params': {'m': 3, 'n': 50}");
    const kerf_harm exotic = harm_of(investigator, "'params': {'m': 3, 'n': 50, 'beta': 1e-30}");
    assert_int_equal(ordinary.wrong, 3);
    assert_true(ordinary.error == 1 && ordinary.relative > 0 && !ordinary.is_exotic);
    assert_true(exotic.error == 1 && exotic.relative == 0 && exotic.is_exotic);
}

TEST(the_reach_of_a_stopped_read_is_measured)
{
    kerf_examination *q = examine(plant(READS_PAST_X), "'params': {'m': 2, 'n': 4}");
    const kerf_harm seen = kerf_harm_of(&q->it, &q->verdict);
    const kerf_harm whole = kerf_measure_harm(q->probe.executor, q->kernel, &q->it, &q->verdict);
    assert_true(seen.is_stopped_access);
    assert_int_equal(seen.reach, 0);
    assert_false(whole.is_stopped_access);
    assert_int_equal(whole.reach, 3 * sizeof(float));
}

TEST(what_another_rounding_could_explain_is_no_worse)
{
    const kerf_harm before = {.symptom = 1, .wrong = 4, .far_wrong = 2, .error = 1};
    const kerf_harm a_little_more = {.symptom = 1, .wrong = 9, .far_wrong = 4, .error = 1.4};
    const kerf_harm much_more = {.symptom = 1, .wrong = 4, .far_wrong = 2, .error = 1.6};
    const kerf_harm barely_wrong = {.symptom = 1, .wrong = 9, .error = 8};
    const kerf_harm pass = {0};
    assert_false(kerf_harm_exceeds(&a_little_more, &before));
    assert_false(kerf_harm_exceeds(&barely_wrong, &pass));
    assert_false(kerf_harm_exceeds(&pass, &before));
    assert_true(kerf_harm_exceeds(&much_more, &before));
    assert_true(kerf_harm_exceeds(&before, &pass));
}

TEST(runs_give_their_cases_back_after_a_move)
{
    static const char fields[] = "'params': {'m': 2, 'n': 3}, " CLUTTER;
    static kerf_case back;
    kerf_runs to = {0};
    kerf_runs from = {0};
    kerf_runs_add(&to, gemv_case("'params': {'m': 1, 'n': 1}"), &(kerf_harm){.key = 1});
    kerf_runs_add(&from, gemv_case(fields), &(kerf_harm){.key = 2});
    kerf_runs_move(&to, &from);
    assert_int_equal(from.count, 0);
    assert_int_equal(to.count, 2);
    assert_int_equal(to.runs[1].harm.key, 2);
    assert_int_equal(to.runs[1].elements, 2 * 3 + 3 + 2);
    kerf_case_of_run(&to.runs[1], &back);
    assert_true(kerf_same_case(&back, gemv_case(fields)));
    kerf_runs_free(&to);
}

RUN_TESTS(cmocka_unit_test(a_case_has_one_key_whatever_comes_of_it_and_wherever_it_came_from),
          cmocka_unit_test(kind_side_and_subject_make_a_symptom_and_the_library_does_not),
          cmocka_unit_test(a_relative_error_counts_only_with_ordinary_values),
          cmocka_unit_test(the_reach_of_a_stopped_read_is_measured),
          cmocka_unit_test(what_another_rounding_could_explain_is_no_worse),
          cmocka_unit_test(runs_give_their_cases_back_after_a_move))
