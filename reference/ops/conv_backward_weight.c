#include "reference/families/convolution.h"
#include "reference/families/line.h"

enum { GRAD_OUTPUT, INPUT, GRAD_WEIGHT, GRAD_BIAS };

static const kerf_operand tensors[] = {[GRAD_OUTPUT] = {.name = "grad_output"},
                                       [INPUT] = {.name = "input"},
                                       [GRAD_WEIGHT] = {.name = "grad_weight", .role = KERF_OUTPUT},
                                       [GRAD_BIAS] = {.name = "grad_bias", .role = KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t *size = shapes[GRAD_OUTPUT].size;
    kerf_correlation_shapes(args, &shapes[INPUT], &shapes[GRAD_WEIGHT], &shapes[GRAD_OUTPUT]);
    shapes[GRAD_BIAS] = kerf_conv_bias_shape(args);
    int64_t terms = size[0];
    for (int axis = 2; axis < shapes[GRAD_OUTPUT].rank; axis++)
        terms = kerf_capped_product(terms, size[axis]);
    return terms;
}

/* grad_bias[o] = sum over n and x of grad_output[n, o, x] */
static kerf_sum bias_sum(const kerf_reference *reference, int64_t channel)
{
    const int64_t *size = reference->args.tensors[GRAD_OUTPUT].shape;
    const int64_t plane_size = kerf_windows_of(&reference->args, INPUT, GRAD_OUTPUT).plane_windows;
    kerf_sum sum = {0};
    for (int64_t n = 0; n < size[0]; n++) {
        const int64_t first = (n * size[1] + channel) * plane_size;
        for (int64_t x = 0; x < plane_size; x++)
            kerf_sum_product(&sum, kerf_scalar_at(reference, GRAD_OUTPUT, first + x), 1);
    }
    return sum;
}

/* grad_weight[o, c, tap] = sum over n and x of
 *     grad_output[n, o, x] * input[n, c in o's group, x * stride - pad + tap * dilation] */
static kerf_sum weight_sum(const kerf_reference *reference, const int64_t *index)
{
    const kerf_args *args = &reference->args;
    const kerf_windows windows = kerf_windows_of(args, INPUT, GRAD_OUTPUT);
    const int64_t group = index[0] / args->params[KERF_CONV_OUTPUTS].value;
    const int64_t channel = group * args->params[KERF_CONV_INPUTS].value + index[1];
    kerf_sum sum = {0};
    for (int64_t n = 0; n < args->params[KERF_CONV_BATCH].value; n++) {
        const int64_t first = (n * args->tensors[INPUT].shape[1] + channel) * windows.plane_size;
        int64_t grad_at[KERF_MAX_RANK] = {n, index[0]};
        do {
            const int64_t at = kerf_under_tap(&windows, grad_at + 2, index + 2);
            const double grad = kerf_at(reference, GRAD_OUTPUT, grad_at);
            if (at >= 0)
                kerf_sum_product(&sum, grad, kerf_scalar_at(reference, INPUT, first + at));
            else
                kerf_sum_padding(&sum, grad);
        } while (kerf_next_index(grad_at + 2, windows.count, windows.axes));
    }
    return sum;
}

static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_sum sum = reference->output == GRAD_BIAS ? bias_sum(reference, index[0])
                                                        : weight_sum(reference, index);
    return kerf_sum_total(&reference->arithmetic, sum);
}

/* clang-format off */
#define BACKWARD_WEIGHT(axes) { \
    .name = "conv" #axes "d_backward_weight", \
    .formula = "grad_weight = input correlated with grad_output; grad_bias = sum of grad_output", \
    .authority = "PyTorch", \
    .dtypes = KERF_FLOATS, \
    .params = (const kerf_param[]){ \
        KERF_WINDOW_PARAMS(axes, kerf_window_paddings, kerf_any_pad, kerf_size_of_one_window), \
        KERF_CONV_SIZE_PARAMS, KERF_FLAG_PARAM("has_bias"), {0}}, \
    .tensors = tensors, .shape = shape, .real = element}
/* clang-format on */

const kerf_op kerf_op_conv1d_backward_weight = BACKWARD_WEIGHT(1);
const kerf_op kerf_op_conv2d_backward_weight = BACKWARD_WEIGHT(2);
const kerf_op kerf_op_conv3d_backward_weight = BACKWARD_WEIGHT(3);
