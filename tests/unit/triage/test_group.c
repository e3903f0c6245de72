#include "tests/unit/triage/subject.h"

#include "harness/triage/group.h"

static kerf_examination *measure(const kerf_investigator *investigator, const char *fields)
{
    kerf_examination *q = examine(investigator, fields);
    kerf_examination_harm(q);
    kerf_trigger_measure(&q->probe, &q->it, &q->trigger);
    return q;
}

TEST(failures_of_one_fault_are_one_finding)
{
    const kerf_investigator *investigator = plant(IN_A_TAIL);
    const kerf_finding *first = finding_of(investigator, "'params': {'m': 1, 'n': 11}");
    assert_ptr_equal(finding_of(investigator, "'params': {'m': 9, 'n': 83, 'beta': 2}, " CLUTTER),
                     first);
    assert_int_equal(investigator->known_findings->finding_count, 1);
}

TEST(two_faults_with_one_symptom_are_two_findings)
{
    const kerf_investigator *investigator = plant(PAST_A_BLOCK | DROPS_BETA);
    const kerf_finding *block = finding_of(investigator, "'params': {'m': 2, 'n': 70}");
    const kerf_finding *beta = finding_of(investigator, "'params': {'m': 2, 'n': 7, 'beta': 2}");
    assert_true(kerf_same_signature(&block->signature, &beta->signature));
    assert_string_not_equal(block->id, beta->id);
}

TEST(a_new_fault_does_not_shrink_into_a_known_one)
{
    const kerf_investigator *investigator = plant(IN_A_TAIL | PAST_A_BLOCK);
    const kerf_finding *tail = finding_of(investigator, "'params': {'m': 1, 'n': 3}");
    const kerf_finding *block = finding_of(investigator, "'params': {'m': 1, 'n': 100}");
    assert_ptr_not_equal(block, tail);
    assert_int_equal(block->smallest->params[kerf_param_index(block->smallest->op, "n")].value, 41);
}

TEST(a_case_that_has_the_core_of_a_finding_joins_it)
{
    enum { UNKNOWN_HASH = 1 };
    const kerf_investigator *investigator = plant(DROPS_BETA | PAST_A_BLOCK);
    const kerf_finding *beta = finding_of(investigator, "'params': {'m': 1, 'n': 1, 'beta': 1}");
    kerf_examination *with = measure(investigator, "'params': {'m': 2, 'n': 5, 'beta': 3}");
    kerf_examination *without = measure(investigator, "'params': {'m': 1, 'n': 41}");
    assert_ptr_equal(kerf_same_finding(with, UNKNOWN_HASH), beta);
    assert_null(kerf_same_finding(without, UNKNOWN_HASH));
}

TEST(a_failure_at_the_instruction_of_a_finding_joins_it)
{
    enum { UNKNOWN_HASH = 1, SITE = 0x1234 };
    const kerf_investigator *investigator = plant(DROPS_BETA | PAST_A_BLOCK);
    kerf_finding *beta = finding_of(investigator, "'params': {'m': 1, 'n': 1, 'beta': 1}");
    kerf_examination *q = measure(investigator, "'params': {'m': 1, 'n': 41}");
    kerf_sites_add(&q->probe.sites, SITE);
    assert_null(kerf_same_finding(q, UNKNOWN_HASH));
    kerf_sites_add(&beta->sites, SITE);
    assert_ptr_equal(kerf_same_finding(q, UNKNOWN_HASH), beta);
}

TEST(a_case_that_once_passed_joins_no_finding)
{
    static const char fields[] = "'params': {'m': 2, 'n': 50}";
    const kerf_investigator *investigator = plant(PAST_A_BLOCK);
    const kerf_finding *finding = finding_of(investigator, fields);
    const uint64_t hash = investigator->known_findings->regions[0].hash;
    kerf_examination *q = measure(investigator, fields);
    assert_ptr_equal(kerf_same_finding(q, hash), finding);
    kerf_extent_add_case(finding->extent, &(kerf_harm){.key = q->harm.key});
    assert_null(kerf_same_finding(q, hash));
}

TEST(a_finding_keeps_the_smallest_of_its_cases)
{
    static const char small[] = "'params': {'m': 1, 'n': 41}";
    const kerf_investigator *investigator = plant(PAST_A_BLOCK);
    kerf_finding finding = {.kernel = investigator->target->kernels};
    finding.extent = kerf_extent_of(investigator, "00000001", finding.kernel);
    kerf_enter_region(measure(investigator, "'params': {'m': 4, 'n': 50}"), &finding, 1);
    kerf_enter_region(measure(investigator, small), &finding, 2);
    kerf_enter_region(measure(investigator, "'params': {'m': 2, 'n': 60}"), &finding, 3);
    assert_true(kerf_same_case(finding.smallest, gemv_case(small)));
    assert_int_equal(investigator->known_findings->region_count, 3);
}

RUN_TESTS(cmocka_unit_test(failures_of_one_fault_are_one_finding),
          cmocka_unit_test(two_faults_with_one_symptom_are_two_findings),
          cmocka_unit_test(a_new_fault_does_not_shrink_into_a_known_one),
          cmocka_unit_test(a_case_that_has_the_core_of_a_finding_joins_it),
          cmocka_unit_test(a_failure_at_the_instruction_of_a_finding_joins_it),
          cmocka_unit_test(a_case_that_once_passed_joins_no_finding),
          cmocka_unit_test(a_finding_keeps_the_smallest_of_its_cases))
