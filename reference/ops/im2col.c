#include "reference/families/movement.h"
#include "reference/families/window.h"

enum { BATCH = KERF_WINDOW_END, CHANNELS };

static const kerf_param params[] = {
    KERF_WINDOW_PARAMS(2, kerf_window_paddings, kerf_any_pad, kerf_size_of_one_window),
    KERF_SIZE_PARAM("batch"),
    KERF_SIZE_PARAM("channels"),
    {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    kerf_shape pooled[2];
    const int64_t taps = kerf_pool_shape(args, pooled);
    shapes[KERF_MASKED_INPUT] = pooled[0];
    shapes[KERF_MASKED_ZERO] = (kerf_shape){.rank = 0};
    shapes[KERF_MASKED_OUTPUT] = (kerf_shape){
        .rank = 3,
        .size = {p[BATCH].value, p[CHANNELS].value * taps, pooled[1].size[2] * pooled[1].size[3]}};
    return 1;
}

/* output[n, (c, tap), window] = input[n, c, window * stride - pad + tap * dilation], or 0 */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t *kernel = p[KERF_KERNEL].at;
    const int64_t across = kerf_window_output_size(p, 1);
    const int64_t tap[2] = {index[1] / kernel[1] % kernel[0], index[1] % kernel[1]};
    const int64_t window[2] = {index[2] / across, index[2] % across};
    int64_t at[KERF_MAX_RANK] = {index[0], index[1] / (kernel[0] * kernel[1])};
    for (int axis = 0; axis < 2; axis++) {
        at[2 + axis] =
            kerf_window_start(p, axis, window[axis]) + tap[axis] * p[KERF_DILATION].at[axis];
        if (!kerf_inside(p, axis, at[2 + axis]))
            return (kerf_source){KERF_MASKED_ZERO, 0};
    }
    return kerf_moved_from(reference, KERF_MASKED_INPUT, at);
}

const kerf_op kerf_op_im2col = {
    .name = "im2col",
    .formula = "output = each window of input as a column",
    .authority = "PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = kerf_masked_tensors,
    .shape = shape,
    .constrain = kerf_keep_zero,
    .copy = element,
};
