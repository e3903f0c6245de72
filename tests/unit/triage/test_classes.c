#include "tests/unit/triage/subject.h"

#include "harness/triage/classes.h"

TEST(what_is_huge_or_minute_depends_on_the_dtype)
{
    assert_int_equal(kerf_class_of(KERF_F16, 300), KERF_HUGE);
    assert_int_equal(kerf_class_of(KERF_F32, 300), KERF_POSITIVE);
    assert_int_equal(kerf_class_of(KERF_F32, -1e10), KERF_HUGE);
    assert_int_equal(kerf_class_of(KERF_F64, -1e10), KERF_NEGATIVE);
    assert_int_equal(kerf_class_of(KERF_F32, 1e-10), KERF_MINUTE);
    assert_int_equal(kerf_class_of(KERF_F64, 1e-10), KERF_POSITIVE);
    assert_int_equal(kerf_class_of(KERF_I8, 100), KERF_HUGE);
}

TEST(zero_and_infinity_are_one_class_each_whatever_their_sign)
{
    assert_int_equal(kerf_class_of(KERF_F32, -0.0), KERF_ZERO);
    assert_int_equal(kerf_class_of(KERF_F32, -INFINITY), KERF_INFINITE);
    assert_int_equal(kerf_class_of(KERF_F32, NAN), KERF_NAN);
    assert_int_equal(kerf_class_of(KERF_F32, -1), KERF_NEGATIVE);
}

TEST(each_class_has_a_plain_value_whose_rank_is_known)
{
    static const kerf_dtype dtypes[] = {KERF_F64, KERF_F32, KERF_F16, KERF_BF16};
    for (size_t i = 0; i < KERF_COUNT_OF(dtypes); i++) {
        unsigned classes = 0;
        for (int rank = 0; rank < KERF_PLAIN_VALUES; rank++) {
            const long double value = kerf_plain_value(dtypes[i], rank);
            classes |= 1U << kerf_class_of(dtypes[i], value);
            assert_int_equal(kerf_plain_rank(dtypes[i], value), rank);
        }
        assert_int_equal(classes, KERF_ALL_VALUES);
        assert_int_equal(kerf_plain_rank(dtypes[i], 0.375), KERF_PLAIN_VALUES);
    }
}

TEST(explicit_values_count_among_the_classes_of_their_own_tensor)
{
    const kerf_case *it = gemv_case(
        "'params': {'m': 2, 'n': 9}, 'tensors': {'x': {'except': {'0': 'nan', '8': -3}}}");
    const int a = kerf_tensor_index(it->op, "a");
    const int x = kerf_tensor_index(it->op, "x");
    kerf_geometry geometry;
    assert_true(kerf_case_geometry(it, &geometry));
    assert_int_equal(kerf_classes_in(it, &geometry, x),
                     1 << KERF_ONE | 1 << KERF_NAN | 1 << KERF_NEGATIVE);
    assert_int_equal(kerf_classes_in(it, &geometry, a), 1 << KERF_ONE);
    assert_false(kerf_has_ordinary_values(it, x));
    assert_true(kerf_has_ordinary_values(it, a));
}

TEST(a_layout_takes_any_class_whatever_it_had_before)
{
    for (kerf_layout_class class = KERF_DENSE; class < KERF_LAYOUT_CLASSES; class ++) {
        kerf_layout layout = {.reversed = 2, .broadcast = 4, .gap = {0, 7}};
        kerf_layout_set_class(&layout, class);
        assert_int_equal(kerf_layout_class_of(&layout), class);
    }
}

RUN_TESTS(cmocka_unit_test(what_is_huge_or_minute_depends_on_the_dtype),
          cmocka_unit_test(zero_and_infinity_are_one_class_each_whatever_their_sign),
          cmocka_unit_test(each_class_has_a_plain_value_whose_rank_is_known),
          cmocka_unit_test(explicit_values_count_among_the_classes_of_their_own_tensor),
          cmocka_unit_test(a_layout_takes_any_class_whatever_it_had_before))
