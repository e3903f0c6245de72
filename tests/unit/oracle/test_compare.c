#include "tests/unit/support.h"

#include "harness/oracle/tolerance.h"

static const kerf_contract strict;

static bool accepts(const kerf_contract *contract, kerf_real expected, float got)
{
    const kerf_arithmetic arithmetic = kerf_arithmetic_for(KERF_F32, contract);
    return kerf_tolerates(&(kerf_tolerance){&arithmetic, KERF_F32}, expected, got);
}

static kerf_real total_of(const kerf_contract *contract, const float *terms, size_t count)
{
    const kerf_arithmetic arithmetic = kerf_arithmetic_for(KERF_F32, contract);
    kerf_sum sum = {0};
    for (size_t i = 0; i < count; i++)
        kerf_sum_product(&sum, terms[i], 1);
    return kerf_sum_total(&arithmetic, sum);
}
#define TOTAL(contract, ...)                         \
    total_of(contract, (const float[]){__VA_ARGS__}, \
             sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

TEST(one_rounding_must_be_to_nearest_and_ties_to_even)
{
    assert_true(accepts(&strict, kerf_exact(1 + 0x1p-24L), 1));
    assert_false(accepts(&strict, kerf_exact(1 + 0x1p-24L), 1 + 0x1p-23F));
    assert_true(accepts(&strict, kerf_exact(1 + 0x1.8p-24L), 1 + 0x1p-23F));
    assert_false(accepts(&strict, kerf_exact(1 + 0x1.8p-24L), 1));
    assert_true(accepts(&strict, kerf_exact(0), -0.0F));
}

TEST(exact_sum_shows_one_dropped_term_in_4096)
{
    static float ones[4096];
    for (size_t i = 0; i < KERF_COUNT_OF(ones); i++)
        ones[i] = 1;
    const kerf_real total = total_of(&strict, ones, KERF_COUNT_OF(ones));
    assert_true(total.error == 0);
    assert_false(accepts(&strict, total, 4095));
    /* f16 does not hold that sum exactly, and its bound says nothing. */
    assert_true(accepts(
        &strict, total_of(&(kerf_contract){.accumulator = KERF_F16}, ones, KERF_COUNT_OF(ones)),
        2048));
}

TEST(cancellation_allows_what_some_order_gives_and_little_more)
{
    const kerf_real total = TOTAL(&strict, 0x1p24F, 0.5F, -0x1p24F);
    assert_true(accepts(&strict, total, 0.5F));
    assert_true(accepts(&strict, total, 0));
    assert_false(accepts(&strict, total, 8));
}

TEST(overflow_passes_only_where_some_order_overflows)
{
    assert_true(accepts(&strict, TOTAL(&strict, FLT_MAX, FLT_MAX, -FLT_MAX), INFINITY));
    assert_true(accepts(&strict, TOTAL(&strict, FLT_MAX, FLT_MAX, -FLT_MAX), FLT_MAX));
    assert_false(accepts(&strict, TOTAL(&strict, FLT_MAX, FLT_MAX, -FLT_MAX), 0));
    assert_false(accepts(&strict, TOTAL(&strict, 1e37F, 1e37F), INFINITY));
}

TEST(special_values_are_compared_by_class)
{
    assert_true(accepts(&strict, TOTAL(&strict, INFINITY, -INFINITY), -NAN));
    assert_false(accepts(&strict, TOTAL(&strict, NAN, 1), 1));
    assert_false(accepts(&strict, TOTAL(&strict, INFINITY, 1), NAN));
    assert_false(accepts(&strict, TOTAL(&strict, INFINITY, 1), -INFINITY));
    assert_false(accepts(&strict, TOTAL(&strict, 1, 1), NAN));
}

TEST(each_clause_of_a_contract_allows_its_own_deviation)
{
    const kerf_contract flushes = {.flush_to_zero = true};
    const kerf_contract any_nan = {.nan_unspecified = true};
    assert_false(accepts(&strict, kerf_exact(1e-40F), 0));
    assert_true(accepts(&flushes, kerf_exact(1e-40F), 0));
    assert_false(accepts(&flushes, kerf_exact(1e-30F), 0));
    assert_false(accepts(&strict, kerf_exact(1e-40F), -1e-40F));
    assert_true(accepts(&flushes, kerf_exact(1e-40F), -1e-40F));
    assert_false(accepts(&flushes, kerf_exact(1e-40F), -FLT_MIN));
    assert_false(accepts(&flushes, kerf_exact(1e-40F), NAN));
    assert_false(accepts(&flushes, kerf_exact(1e-30F), 1e-40F));
    assert_true(accepts(&any_nan, kerf_exact(NAN), 3));
    assert_false(accepts(&any_nan, kerf_exact(2), NAN));

    const kerf_arithmetic loose = kerf_arithmetic_for(KERF_F32, &(kerf_contract){.ulps = 3});
    assert_true(accepts(&strict, kerf_function(&loose, 1.5), 1.5F + 2 * FLT_EPSILON));
    assert_false(accepts(&strict, kerf_function(&loose, 1.5), 1.5F + 4 * FLT_EPSILON));

    const kerf_arithmetic skips =
        kerf_arithmetic_for(KERF_F32, &(kerf_contract){.skips_zeros = true});
    const kerf_arithmetic usual = kerf_arithmetic_for(KERF_F32, &strict);
    assert_true(accepts(&strict, kerf_mul(&skips, kerf_exact(0), kerf_exact(NAN)), 0));
    assert_false(accepts(&strict, kerf_mul(&usual, kerf_exact(0), kerf_exact(NAN)), 0));
}

RUN_TESTS(cmocka_unit_test(one_rounding_must_be_to_nearest_and_ties_to_even),
          cmocka_unit_test(exact_sum_shows_one_dropped_term_in_4096),
          cmocka_unit_test(cancellation_allows_what_some_order_gives_and_little_more),
          cmocka_unit_test(overflow_passes_only_where_some_order_overflows),
          cmocka_unit_test(special_values_are_compared_by_class),
          cmocka_unit_test(each_clause_of_a_contract_allows_its_own_deviation))
