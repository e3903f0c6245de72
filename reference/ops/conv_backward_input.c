#include "reference/families/convolution.h"

enum { GRAD_OUTPUT, WEIGHT, GRAD_INPUT };

static const kerf_operand tensors[] = {[GRAD_OUTPUT] = {.name = "grad_output"},
                                       [WEIGHT] = {.name = "weight"},
                                       [GRAD_INPUT] = {.name = "grad_input", .role = KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    return args->params[KERF_CONV_OUTPUTS].value *
           kerf_correlation_shapes(args, &shapes[GRAD_INPUT], &shapes[WEIGHT],
                                   &shapes[GRAD_OUTPUT]);
}

/* grad_input[n, c, x * stride - pad + tap * dilation] = the sum of all
 *     weight[o, c, tap] * grad_output[n, o, x] that land there */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    return kerf_sum_total(&reference->arithmetic, kerf_spread_sum(reference, index));
}

/* clang-format off */
#define BACKWARD_INPUT(axes) { \
    .name = "conv" #axes "d_backward_input", \
    .formula = "grad_input = each element of grad_output spread by weight", \
    .authority = "PyTorch", \
    .dtypes = KERF_FLOATS, \
    .params = (const kerf_param[]){ \
        KERF_WINDOW_PARAMS(axes, kerf_window_paddings, kerf_any_pad, kerf_size_of_one_window), \
        KERF_CONV_SIZE_PARAMS, {0}}, \
    .tensors = tensors, .shape = shape, .real = element}
/* clang-format on */

const kerf_op kerf_op_conv1d_backward_input = BACKWARD_INPUT(1);
const kerf_op kerf_op_conv2d_backward_input = BACKWARD_INPUT(2);
const kerf_op kerf_op_conv3d_backward_input = BACKWARD_INPUT(3);
