#include "tests/unit/support.h"

#include "harness/oracle/fp_mode.h"

#include <fenv.h>

#define CHANGE_BY(statement) (statement, change_since(before))

static const char *change_since(kerf_fp_mode before)
{
    const char *change = kerf_fp_mode_change(before, kerf_fp_mode_now());
    fesetenv(FE_DFL_ENV);
    return change;
}

TEST(a_rounding_mode_is_a_change_and_a_raised_flag_is_not)
{
    const kerf_fp_mode before = kerf_fp_mode_now();
    assert_null(CHANGE_BY(feraiseexcept(FE_ALL_EXCEPT)));
    assert_string_equal(CHANGE_BY(fesetround(FE_UPWARD)), "floating-point mode");
}

TEST(a_number_left_on_the_x87_stack_and_mmx_without_emms_are_changes)
{
#if defined(__x86_64__)
    const kerf_fp_mode before = kerf_fp_mode_now();
    __asm__ volatile("fld1");
    const kerf_fp_mode pushed = kerf_fp_mode_now();
    __asm__ volatile("fstp %st(0); pxor %mm1, %mm1");
    const kerf_fp_mode in_mmx = kerf_fp_mode_now();
    __asm__ volatile("emms");
    assert_null(change_since(before));
    assert_string_equal(kerf_fp_mode_change(before, pushed), "x87 register stack");
    assert_string_equal(kerf_fp_mode_change(before, in_mmx), "x87 register stack");
#else
    skip();
#endif
}

RUN_TESTS(cmocka_unit_test(a_rounding_mode_is_a_change_and_a_raised_flag_is_not),
          cmocka_unit_test(a_number_left_on_the_x87_stack_and_mmx_without_emms_are_changes))
