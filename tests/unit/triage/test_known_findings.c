#include "tests/unit/triage/subject.h"

static const kerf_signature past_x = {KERF_OVERREAD, KERF_AFTER, "x"};
static const kerf_signature before_x = {KERF_OVERREAD, KERF_BEFORE, "x"};
static const kerf_signature past_a = {KERF_OVERREAD, KERF_AFTER, "a"};
static const kerf_runnable kernel, other_kernel;

static kerf_known_findings *none_known(void)
{
    return kerf_new(1, sizeof(kerf_known_findings));
}

static kerf_trigger past_a_block(void)
{
    return measured(PAST_A_BLOCK, "'params': {'m': 1, 'n': 41}")->trigger;
}

TEST(a_region_takes_only_its_own_kernel_signature_and_cases)
{
    const kerf_trigger trigger = past_a_block();
    kerf_known_findings *known = none_known();
    kerf_extent extent = {0};
    kerf_finding *finding = kerf_add_known_finding(known, "00000001", &kernel, &past_x, &extent);
    const kerf_region *region = kerf_add_known_region(known, finding, &past_x, &trigger, 1);
    const kerf_case *it = gemv_case("'params': {'m': 5, 'n': 77}");
    assert_ptr_equal(kerf_known_region_of(known, &kernel, &past_x, it, NULL), region);
    assert_null(kerf_known_region_of(known, &other_kernel, &past_x, it, NULL));
    assert_null(kerf_known_region_of(known, &kernel, &before_x, it, NULL));
    it = gemv_case("'params': {'m': 5, 'n': 40}");
    assert_null(kerf_known_region_of(known, &kernel, &past_x, it, NULL));
}

TEST(a_stored_finding_brings_its_regions_and_they_take_no_worse_harm)
{
    const kerf_seen_region seen = {past_x, past_a_block(), .hash = 9};
    const kerf_case *it = gemv_case("'params': {'m': 5, 'n': 77}");
    const kerf_harm harm = {.key = 1, .symptom = kerf_symptom_of(&past_x), .reach = 4};
    const kerf_harm worse = {.key = 1, .symptom = harm.symptom, .reach = 64};
    kerf_known_findings *known = none_known();
    kerf_extent extent = {it->op};
    kerf_extent_add_region(&extent, &seen);
    kerf_extent_add_case(&extent, &harm);
    const kerf_finding *finding =
        kerf_add_known_finding(known, "00000001", &kernel, &past_x, &extent);
    assert_int_equal(known->region_count, 1);
    assert_ptr_equal(known->regions[0].finding, finding);
    assert_int_equal(known->regions[0].hash, seen.hash);
    assert_ptr_equal(kerf_known_region_of(known, &kernel, &past_x, it, &harm), known->regions);
    assert_null(kerf_known_region_of(known, &kernel, &past_x, it, &worse));
}

TEST(one_instruction_is_one_finding_on_either_side_of_its_tensor)
{
    enum { SITE = 0x1234 };
    kerf_known_findings *known = none_known();
    kerf_extent extent = {0};
    kerf_finding *finding = kerf_add_known_finding(known, "00000001", &kernel, &past_x, &extent);
    kerf_sites_add(&finding->sites, SITE);
    kerf_sites_add(&finding->sites, 0); /* unknown */
    assert_ptr_equal(kerf_known_finding_at(known, &kernel, &before_x, SITE), finding);
    assert_null(kerf_known_finding_at(known, &kernel, &past_a, SITE));
    assert_null(kerf_known_finding_at(known, &other_kernel, &past_x, SITE));
    assert_null(kerf_known_finding_at(known, &kernel, &past_x, SITE + 1));
    assert_null(kerf_known_finding_at(known, &kernel, &past_x, 0));
}

TEST(a_streak_is_of_one_kernel_signature_and_scenario)
{
    kerf_known_findings *known = none_known();
    const kerf_streak *streak =
        kerf_streak_of(known, &kernel, &past_x, gemv_case("'params': {'m': 1, 'n': 1}"));
    const kerf_case *it = gemv_case("'params': {'m': 5, 'n': 77}");
    assert_ptr_equal(kerf_streak_of(known, &kernel, &past_x, it), streak);
    assert_ptr_not_equal(kerf_streak_of(known, &other_kernel, &past_x, it), streak);
    assert_ptr_not_equal(kerf_streak_of(known, &kernel, &past_a, it), streak);
    it = gemv_case("'params': {'m': 1, 'n': 1}, 'schedule': {'mode': 'twice'}");
    assert_ptr_not_equal(kerf_streak_of(known, &kernel, &past_x, it), streak);
}

TEST(a_full_table_takes_no_more_and_keeps_what_it_has)
{
    kerf_known_findings *known = none_known();
    kerf_extent extent = {0};
    for (unsigned i = 0; i < KERF_MOST_FINDINGS; i++) {
        char id[KERF_ID_SIZE];
        snprintf(id, sizeof id, "%08x", i);
        assert_non_null(kerf_add_known_finding(known, id, &kernel, &past_x, &extent));
    }
    assert_null(kerf_add_known_finding(known, "ffffffff", &kernel, &past_x, &extent));
    assert_null(kerf_known_finding(known, "ffffffff"));
    assert_ptr_equal(kerf_known_finding(known, "00000002"), &known->findings[2]);
}

RUN_TESTS(cmocka_unit_test(a_region_takes_only_its_own_kernel_signature_and_cases),
          cmocka_unit_test(a_stored_finding_brings_its_regions_and_they_take_no_worse_harm),
          cmocka_unit_test(one_instruction_is_one_finding_on_either_side_of_its_tensor),
          cmocka_unit_test(a_streak_is_of_one_kernel_signature_and_scenario),
          cmocka_unit_test(a_full_table_takes_no_more_and_keeps_what_it_has))
