/* im2col, and col2im, which is its gradient. */
#include "reference/families/movement.h"
#include "reference/families/window.h"

enum { BATCH = KERF_WINDOW_END, CHANNELS };
enum { COLUMNS, IMAGE };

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

static int64_t folded_shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_shape unfolded[KERF_MASKED_OUTPUT + 1];
    shape(args, unfolded);
    shapes[COLUMNS] = unfolded[KERF_MASKED_OUTPUT];
    shapes[IMAGE] = unfolded[KERF_MASKED_INPUT];
    return 4 * args->params[KERF_KERNEL].at[0] * args->params[KERF_KERNEL].at[1];
}

/* output[n, c, x] = the sum of input[n, (c, tap), window] over the taps that lie on x */
static kerf_real folded(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t count[KERF_MAX_WINDOW_AXES] = {kerf_window_output_size(p, 0),
                                                 kerf_window_output_size(p, 1)};
    kerf_windows windows = kerf_windows_of(&reference->args, IMAGE, IMAGE);
    windows.count = count;
    kerf_sum sum = {0};
    int64_t tap[KERF_MAX_WINDOW_AXES] = {0};
    for (int64_t t = 0; t < windows.taps; t++, kerf_next_tap(&windows, tap)) {
        int64_t window[KERF_MAX_WINDOW_AXES];
        const int64_t at[KERF_MAX_RANK] = {index[0], index[1] * windows.taps + t,
                                           kerf_window_over(&windows, index + 2, tap, window)};
        if (at[2] >= 0)
            kerf_sum_product(&sum, kerf_at(reference, COLUMNS, at), 1);
    }
    return kerf_sum_total(&reference->arithmetic, sum);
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

const kerf_op kerf_op_col2im = {
    .name = "col2im",
    .formula = "output = the sum of the columns of input, each laid on its window",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = folded_shape,
    .real = folded,
};
