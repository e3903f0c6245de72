#include "tests/unit/support.h"

#include "harness/case/bytes.h"
#include "harness/case/describe.h"
#include "harness/case/fill.h"
#include "harness/case/json.h"

#include <stdlib.h>

/* All that a kernel can tell of a case. */
static uint64_t fingerprint(const kerf_case *it)
{
    kerf_geometry geometry;
    assert_true(kerf_case_geometry(it, &geometry));
    uint64_t hash = kerf_hash_number(it->heap * 2 + it->canary, (uint64_t)it->in_place);
    for (int param = 0; it->op->params[param].name; param++)
        hash = kerf_hash_bytes(hash, it->params[param].at,
                               (size_t)kerf_param_axes(it, param) * sizeof(int64_t));
    for (int tensor = 0; tensor < geometry.count; tensor++) {
        const kerf_tensor *view = &geometry.tensors[tensor];
        uint64_t *bits = kerf_new(2 * (size_t)geometry.elements[tensor], sizeof *bits);
        const int64_t count =
            kerf_is_input(it->op, tensor) ? kerf_fill(it, &geometry, tensor, bits) : 0;
        hash = kerf_hash_bytes(hash, bits, (size_t)count * sizeof *bits);
        hash = kerf_hash_bytes(hash, view->strides, sizeof view->strides);
        hash = kerf_hash_number(hash, (uint64_t)it->tensors[tensor].offset * 4 +
                                          it->tensors[tensor].anchor);
        free(bits);
    }
    return hash;
}

static void check_round_trips(const kerf_domain *domain, kerf_case *it)
{
    static const kerf_hints hints;
    static kerf_random random;
    static kerf_text text;
    kerf_error error;
    if (!kerf_mutate(domain, &hints, &random, it)) /* for explicit values */
        return;
    const uint64_t before = fingerprint(it);
    kerf_case_to_bytes(it, &text);
    assert_true(kerf_case_from_bytes(text.data, text.size, it, &error));
    assert_true(fingerprint(it) == before);
    kerf_text_clear(&text);
    kerf_case_to_json(it, &text);
    if (fingerprint(case_from(text.data)) != before)
        fail_msg("%s", text.data);
}

TEST(cases_survive_bytes_and_json)
{
    for_generated_cases(20, check_round_trips);
}

TEST(no_part_of_saved_bytes_passes_for_a_case)
{
    static kerf_case read;
    kerf_text bytes = {0};
    kerf_error error;
    kerf_case_to_bytes(
        case_from("{\"version\":1,\"op\":\"dot\",\"dtype\":\"f32\",\"params\":{\"n\":3}}"), &bytes);
    for (size_t size = 0; size < bytes.size; size++)
        assert_false(kerf_case_from_bytes(bytes.data, size, &read, &error));
    kerf_text_free(&bytes);
}

TEST(every_scalar_survives_as_text)
{
    kerf_random random = {1};
    kerf_text text = {0};
    for (kerf_dtype dtype = KERF_F64; dtype < KERF_BOOL; dtype++) {
        for (int i = 0; i < 3000; i++) {
            const uint64_t bits = i % 2 ? kerf_wrap(dtype, kerf_random_bits(&random))
                                        : kerf_special_scalar(dtype, &random);
            uint64_t back;
            kerf_error error;
            kerf_text_clear(&text);
            kerf_describe_scalar(dtype, bits, &text);
            assert_true(kerf_parse_scalar(dtype, text.data, &back, &error));
            assert_int_equal(back, bits);
        }
    }
    kerf_text_free(&text);
}

/* Saved cases name a rule and a seed, so a version must always give them the same values. */
TEST(fill_rules_of_version_1_are_frozen)
{
    kerf_case *it =
        case_from("{\"version\":1,\"op\":\"cast\",\"dtype\":\"f32\",\"params\":{\"shape\":[200]}}");
    uint64_t hash = 0;
    for (it->dtype = KERF_F64; it->dtype <= KERF_C128; it->dtype++) {
        for (kerf_fill_rule fill = KERF_FILL_ONES; fill <= KERF_FILL_BITS; fill++) {
            kerf_case_refill(it, 0, fill, 1 + hash % 100);
            hash = kerf_hash_number(hash, fingerprint(it));
        }
    }
    assert_int_equal(hash, 0x63caee09a2454567);
}

TEST(hard_fill_is_frozen)
{
    kerf_case *it = case_from(
        "{\"version\":1,\"op\":\"cast\",\"dtype\":\"f32\",\"params\":{\"shape\":[1100]}}");
    uint64_t hash = 0;
    for (it->dtype = KERF_F64; it->dtype <= KERF_C128; it->dtype++) {
        for (uint64_t seed = 0; seed < 12; seed++) {
            kerf_case_refill(it, 0, KERF_FILL_HARD, seed);
            hash = kerf_hash_number(hash, fingerprint(it));
        }
    }
    assert_int_equal(hash, 0x7898c11e67691fda);
}

RUN_TESTS(cmocka_unit_test(cases_survive_bytes_and_json),
          cmocka_unit_test(no_part_of_saved_bytes_passes_for_a_case),
          cmocka_unit_test(every_scalar_survives_as_text),
          cmocka_unit_test(fill_rules_of_version_1_are_frozen),
          cmocka_unit_test(hard_fill_is_frozen))
