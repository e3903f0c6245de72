#include "reference/families/window.h"

enum { COUNT_INCLUDE_PAD = KERF_POOL_MAX + 1 };

static const kerf_param params[] = {KERF_POOL_PARAMS(2), KERF_FLAG_PARAM("count_include_pad"), {0}};

/* output = the sum of the window / the number of its inputs, or of its taps */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    kerf_sum sum = {0};
    int64_t tap[2] = {0};
    do {
        double value;
        if (kerf_pool_tap(reference, index, tap, &value))
            kerf_sum_product(&sum, value, 1);
    } while (kerf_next_index(tap, p[KERF_KERNEL].at, 2));
    const int64_t count =
        p[COUNT_INCLUDE_PAD].value ? p[KERF_KERNEL].at[0] * p[KERF_KERNEL].at[1] : sum.terms;
    if (count == 0)
        return kerf_anything();
    return kerf_clamped(reference, KERF_POOL_MIN,
                        kerf_sum_mean(&reference->arithmetic, sum, count));
}

const kerf_op kerf_op_avg_pool2d = {
    .name = "avg_pool2d",
    .formula = "output = clamp(the mean of each window)",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_pool_shape,
    .real = element,
};
