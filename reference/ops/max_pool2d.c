#include "reference/families/window.h"

static const kerf_param params[] = {KERF_POOL_PARAMS(2), {0}};

/* output = the largest input in the window, or NaN if there is one. Padding takes no part. */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    double largest = -INFINITY;
    bool any = false;
    int64_t tap[2] = {0};
    do {
        double value;
        if (!kerf_pool_tap(reference, index, tap, &value))
            continue;
        if (value > largest || isnan(value))
            largest = value;
        any = true;
    } while (kerf_next_index(tap, reference->args.params[KERF_KERNEL].at, 2));
    /* A dilated window can step over the whole input. */
    if (!any)
        return kerf_anything();
    return kerf_clamped(reference, KERF_POOL_MIN,
                        kerf_stored(&reference->arithmetic, kerf_exact(largest)));
}

const kerf_op kerf_op_max_pool2d = {
    .name = "max_pool2d",
    .formula = "output = clamp(the maximum of each window)",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_pool_shape,
    .real = element,
};
