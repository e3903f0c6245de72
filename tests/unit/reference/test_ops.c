/* What holds for every op, and the right answers where real libraries give wrong ones. */
#include "tests/unit/support.h"

#include "harness/call/step.h"
#include "harness/case/describe.h"
#include "harness/scenarios/scenario.h"

#include <string.h>

static kerf_progress progress;

static const kerf_verdict *judge(const kerf_case *it, kerf_status (*run)(const kerf_call *),
                                 const void *context)
{
    const kerf_kernel kernel = {"test",        it->op->name, it->dtype,
                                it->out_dtype, .run = run,   .context = context};
    kerf_runnable runnable;
    kerf_error error;
    assert_true(kerf_steps_init(&error) &&
                kerf_runnable_init(&runnable, &kernel, &kernel.contract, &error));
    kerf_run_case(&runnable, it, &progress);
    return &progress.verdict;
}

static kerf_status write_floats(const kerf_call *call)
{
    const kerf_tensor *output = &call->tensors[kerf_first_output(call->it->op)];
    memcpy(output->data, kerf_context(call), (size_t)kerf_elements(output) * sizeof(float));
    return KERF_OK;
}

static void check_answer(const char *json, const float *right, const float *wrong)
{
    assert_int_equal(judge(case_from(json), write_floats, right)->outcome, KERF_PASSED);
    assert_int_equal(judge(case_from(json), write_floats, wrong)->outcome, KERF_FAILED);
}

TEST(scaling_nan_by_zero_gives_nan)
{
    check_answer(
        "{\"version\":1,\"op\":\"scal\",\"dtype\":\"f32\",\"params\":{\"n\":1,\"alpha\":0},"
        "\"tensors\":{\"x\":{\"values\":[\"nan\"]}}}",
        (const float[]){NAN}, (const float[]){0});
}

TEST(gemm_adds_to_c)
{
    check_answer("{\"version\":1,\"op\":\"gemm\",\"dtype\":\"f32\",\"params\":{\"m\":2,\"n\":2,"
                 "\"k\":1,\"beta\":1},"
                 "\"tensors\":{\"a\":{\"values\":[1,2]},\"b\":{\"values\":[3,4]}}}",
                 (const float[]){4, 5, 7, 9}, (const float[]){4, 7, 5, 9});
}

TEST(transposed_convolution_of_one_pixel_takes_the_centre_weight)
{
    check_answer(
        "{\"version\":1,\"op\":\"conv_transpose2d\",\"dtype\":\"f32\",\"params\":{\"kernel\":[3,3],"
        "\"stride\":[3,3],\"pad_begin\":[1,1],\"pad_end\":[1,1],\"size\":[1,1],\"batch\":1,"
        "\"group_inputs\":1,\"group_outputs\":1,\"has_bias\":true},"
        "\"tensors\":{\"input\":{\"values\":[2]},\"weight\":{\"fill\":\"ramp\"}}}",
        (const float[]){2 * 5 + 1}, (const float[]){2 * 1 + 1});
}

static kerf_status do_nothing(const kerf_call *call)
{
    (void)call;
    return KERF_OK;
}

static void check_idle_kernel(const kerf_domain *domain, kerf_case *it)
{
    kerf_geometry geometry;
    const int output = kerf_first_output(it->op);
    it->in_place = -1;
    assert_true(kerf_repair(domain, it, &geometry));
    if (geometry.work > 1 << 16)
        return;
    const kerf_verdict *verdict = judge(it, do_nothing, NULL);
    /* A single narrow element may be what the prefill is by chance. */
    const size_t bytes =
        (size_t)geometry.elements[output] * kerf_format_of(geometry.tensors[output].dtype)->size;
    if (!kerf_is_input(it->op, output) && bytes > 8 && verdict->outcome != KERF_FAILED)
        fail_msg("%s passes a kernel that does nothing", it->op->name);
}

TEST(every_reference_runs_in_every_dtype_and_refuses_an_idle_kernel)
{
    for_generated_cases(60, check_idle_kernel);
}

/* A case file holds a scalar in the dtype, so any other value would replay as another case. */
static void check_repaired_scalars(const kerf_domain *domain, kerf_case *it)
{
    static const double strays[] = {NAN, INFINITY, -INFINITY, 0, 0.1};
    const kerf_dtype dtype = kerf_scalar_param_dtype(it);
    kerf_geometry geometry;
    for (size_t i = 0; i < KERF_COUNT_OF(strays); i++) {
        for (int param = 0; it->op->params[param].name; param++) {
            if (it->op->params[param].kind != KERF_SCALAR)
                continue;
            it->params[param].real = strays[i];
            const bool repaired = kerf_repair(domain, it, &geometry);
            const double value = it->params[param].real;
            if (repaired && !isnan(value) && kerf_round(dtype, value) != value)
                fail_msg("%s has %s = %g", it->op->name, it->op->params[param].name, value);
        }
    }
}

TEST(a_repaired_scalar_is_a_value_of_the_dtype)
{
    for_generated_cases(4, check_repaired_scalars);
}

TEST(every_op_is_within_the_limits_of_a_case)
{
    for (const kerf_op *const *op = kerf_ops; *op; op++) {
        assert_ptr_equal(kerf_op_named((*op)->name), *op);
        assert_in_range(kerf_param_count(*op), 1, KERF_MAX_PARAMS);
        assert_in_range(kerf_tensor_count(*op), 1, KERF_MAX_TENSORS);
        assert_non_null((*op)->formula);
    }
}

RUN_TESTS(cmocka_unit_test(scaling_nan_by_zero_gives_nan), cmocka_unit_test(gemm_adds_to_c),
          cmocka_unit_test(transposed_convolution_of_one_pixel_takes_the_centre_weight),
          cmocka_unit_test(every_reference_runs_in_every_dtype_and_refuses_an_idle_kernel),
          cmocka_unit_test(a_repaired_scalar_is_a_value_of_the_dtype),
          cmocka_unit_test(every_op_is_within_the_limits_of_a_case))
