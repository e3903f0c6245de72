/* leaky_relu, whose slope is a parameter, and prelu, whose slope is a tensor. */
#include "reference/families/binary.h"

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
