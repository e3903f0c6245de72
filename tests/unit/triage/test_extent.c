#include "tests/unit/support.h"

#include "base/random.h"
#include "harness/triage/extent.h"

enum { SYMPTOM = 7, PASSES = 1, FAILS = 2 };

static const kerf_harm failure = {FAILS, SYMPTOM, {1, 1}, 3, 3, 0.5, 0.25, 8};

static const kerf_op *scal(void)
{
    return case_from("{\"version\": 1, \"op\": \"scal\", \"dtype\": \"f32\", \"params\": {\"n\": "
                     "4, \"alpha\": 2}}")
        ->op;
}

/* An extent lasts as long as the process, so these are static. */
static void fill(kerf_extent *extent)
{
    *extent = (kerf_extent){scal()};
    kerf_extent_set_build(extent, 99);
    kerf_extent_add_region(extent, &(kerf_seen_region){.hash = 5});
    kerf_extent_add_case(extent, &failure);
    kerf_extent_add_case(extent, &(kerf_harm){PASSES});
    kerf_extent_widen(extent, &failure);
}

TEST(what_is_stored_reads_back_the_same_however_often)
{
    static kerf_extent made;
    static kerf_extent read;
    fill(&made);
    read.op = made.op;
    for (int i = 0; i < 2; i++) {
        kerf_extent_read(&read, &made.unsent_cases);
        kerf_extent_read(&read, &made.unsent_outline);
    }
    assert_int_equal(read.build, 99);
    assert_int_equal(read.region_count, 1);
    assert_int_equal(read.regions[0].hash, 5);
    assert_int_equal(read.line_count, 1);
    assert_int_equal(read.case_count, 2);
    assert_true(read.relative == failure.relative);
    assert_int_equal(kerf_extent_case(&read, &failure)->reach, failure.reach);
}

TEST(a_case_that_does_worse_than_before_is_beyond_it)
{
    static kerf_extent extent;
    kerf_harm worse[] = {failure, failure, failure, failure, failure};
    worse[0].key = PASSES;
    worse[1].wrong = worse[1].far_wrong = 4;
    worse[2].error = 5;
    worse[3].reach = 12;
    worse[4].line.text = 2;
    fill(&extent);
    assert_false(kerf_extent_refutes(&extent, &failure));
    for (size_t i = 0; i < KERF_COUNT_OF(worse); i++)
        assert_true(kerf_extent_refutes(&extent, &worse[i]));
}

TEST(damaged_items_are_read_without_harm)
{
    static kerf_extent made;
    static kerf_extent read;
    kerf_random random = {1};
    fill(&made);
    read.op = made.op;
    for (int i = 0; i < 5000; i++) {
        kerf_text items = {0};
        kerf_text_add(&items, made.unsent_outline.data, made.unsent_outline.size);
        items.data[kerf_random_bits(&random) % items.size] = (char)kerf_random_bits(&random);
        items.size -= i % 2 ? kerf_random_bits(&random) % items.size : 0;
        kerf_extent_read(&read, &items);
        kerf_text_free(&items);
    }
    assert_true(read.region_count > 0);
    for (size_t i = 0; i < read.region_count; i++)
        assert_in_range(read.regions[i].signature.kind, 0, KERF_KIND_END - 1);
}

RUN_TESTS(cmocka_unit_test(what_is_stored_reads_back_the_same_however_often),
          cmocka_unit_test(a_case_that_does_worse_than_before_is_beyond_it),
          cmocka_unit_test(damaged_items_are_read_without_harm))
