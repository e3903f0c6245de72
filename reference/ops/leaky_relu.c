/* leaky_relu, whose slope is a parameter, and prelu, whose slope is a tensor; and their gradients.
 */
#include "reference/families/backward.h"

enum { RANK, SHAPE, NEGATIVE_SLOPE };

/* x < 0 ? slope * x : x, or max(x, 0) + slope * min(x, 0), which is NaN for a slope that is not
 * finite. */
static kerf_real sloped(const kerf_arithmetic *arithmetic, long double x, long double slope)
{
    if (x < 0)
        return kerf_mul(arithmetic, kerf_exact(x), kerf_exact(slope));
    return (kerf_real){x, 0, isfinite(slope) ? 0 : KERF_MAY_BE_NAN};
}

static kerf_real leaky_rule(const kerf_reference *reference, long double x)
{
    return sloped(&reference->arithmetic, x, reference->args.params[NEGATIVE_SLOPE].real);
}

static const kerf_param leaky_params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [NEGATIVE_SLOPE] = {"negative_slope", KERF_SCALAR, .plain = 0.5},
    {0},
};

KERF_UNARY_OP(leaky_relu, leaky_rule,
              .formula = "output = input < 0 ? negative_slope * input : input",
              .authority = "ONNX, PyTorch", .dtypes = KERF_FLOATS, .params = leaky_params,
              .shape = kerf_same_shape);

static const kerf_param prelu_params[] = {KERF_TWO_OPERAND_PARAMS(input, weight), {0}};

static const kerf_operand prelu_tensors[] = {
    {.name = "input"}, {.name = "weight"}, {.name = "output", .role = KERF_OUTPUT}, {0}};

KERF_BINARY_REAL(prelu, sloped)

const kerf_op kerf_op_prelu = {
    .name = "prelu",
    .formula = "output = input < 0 ? weight * input : input",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .params = prelu_params,
    .tensors = prelu_tensors,
    .shape = kerf_binary_shape,
    .real = prelu_real,
};

/* At 0 it has the slope of the negative side. */
static kerf_real sloped_gradient(const kerf_arithmetic *arithmetic, long double grad, long double x,
                                 long double slope)
{
    const kerf_real above = {grad, 0, isfinite(slope * grad) && !isnan(x) ? 0 : KERF_MAY_BE_NAN};
    const kerf_real below = kerf_mul(arithmetic, kerf_exact(grad), kerf_exact(slope));
    return isnan(x) ? kerf_either(above, below) : x > 0 ? above : below;
}

static kerf_real leaky_gradient(const kerf_reference *reference, long double grad, long double x)
{
    return sloped_gradient(&reference->arithmetic, grad, x,
                           reference->args.params[NEGATIVE_SLOPE].real);
}

KERF_BACKWARD_OP(leaky_relu_backward, leaky_gradient, kerf_backward_from_input,
                 .formula = "grad_input = grad_output * (input > 0 ? 1 : negative_slope)",
                 .authority = "PyTorch", .params = leaky_params);

enum { BATCH, CHANNELS, SIZE };
enum { GRAD_OUTPUT, INPUT, WEIGHT, GRAD_INPUT, GRAD_WEIGHT };

static const kerf_param channel_params[] = {
    KERF_SIZE_PARAM("batch"), KERF_SIZE_PARAM("channels"), KERF_SIZE_PARAM("size"), {0}};

static const kerf_operand channel_tensors[] = {
    {.name = "grad_output"},      {.name = "input"},
    {.name = "weight"},           {"grad_input", KERF_OUTPUT},
    {"grad_weight", KERF_OUTPUT}, {0}};

static int64_t channel_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[GRAD_OUTPUT] = shapes[INPUT] = shapes[GRAD_INPUT] =
        (kerf_shape){3, {p[BATCH].value, p[CHANNELS].value, p[SIZE].value}};
    shapes[WEIGHT] = shapes[GRAD_WEIGHT] = (kerf_shape){1, {p[CHANNELS].value}};
    /* Each element of the input is also one term of grad_weight. */
    return 2;
}

static kerf_real prelu_gradient(const kerf_reference *reference, const long double *x)
{
    return sloped_gradient(&reference->arithmetic, x[GRAD_OUTPUT], x[INPUT], x[WEIGHT]);
}

/* grad_weight[c] = sum over n and i of grad_output[n, c, i] * min(input[n, c, i], 0) */
static kerf_real weight_gradient(const kerf_reference *reference, int64_t channel)
{
    const kerf_value *p = reference->args.params;
    kerf_sum sum = {0};
    for (int64_t n = 0; n < p[BATCH].value; n++) {
        for (int64_t i = 0; i < p[SIZE].value; i++) {
            const int64_t index[KERF_MAX_RANK] = {n, channel, i};
            const double grad = kerf_at(reference, GRAD_OUTPUT, index);
            const double x = kerf_at(reference, INPUT, index);
            /* A term that is left out may be computed, and then masked by a product. */
            if (x > 0)
                kerf_sum_padding(&sum, (double)kerf_loaded(reference, (long double)grad * x));
            else
                kerf_sum_product(&sum, grad, x);
        }
    }
    return kerf_sum_total(&reference->arithmetic, sum);
}

static kerf_real prelu_backward_real(const kerf_reference *reference, const int64_t *index)
{
    if (reference->output == GRAD_WEIGHT)
        return weight_gradient(reference, index[0]);
    const long double x[] = {kerf_at(reference, GRAD_OUTPUT, index),
                             kerf_at(reference, INPUT, index),
                             kerf_scalar_at(reference, WEIGHT, index[1])};
    return kerf_however_loaded(reference, prelu_gradient, x, GRAD_INPUT);
}

const kerf_op kerf_op_prelu_backward = {
    .name = "prelu_backward",
    .formula = "the gradients of prelu's input, and of its weight for each channel",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = channel_params,
    .tensors = channel_tensors,
    .shape = channel_shape,
    .real = prelu_backward_real,
};
