/* elu, and selu, which is elu with fixed constants. */
#include "reference/families/activation.h"

enum { RANK, SHAPE, ALPHA };

#define SELU_ALPHA 1.6732632423543772848170429916717L
#define SELU_SCALE 1.0507009873554804934193349852946L

static kerf_range finite_range(const kerf_args *args, int axis)
{
    (void)axis;
    const kerf_format *format = kerf_format_of(args->dtype);
    return (kerf_range){format->lowest, format->highest};
}

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [ALPHA] = {"alpha", KERF_SCALAR, .plain = 1, .optional = true, .range = finite_range},
    {0},
};

/* alpha * expm1(x), alpha * (e^x - 1) or alpha * e^x - alpha. The last two cancel near 0. */
static kerf_real negative_side(const kerf_arithmetic *arithmetic, kerf_real alpha, long double x)
{
    const kerf_real e = kerf_exponential(arithmetic, kerf_exact(x));
    const kerf_real less_one =
        kerf_either(kerf_function(arithmetic, expm1l(x)), kerf_add(arithmetic, e, kerf_exact(-1)));
    return kerf_either(kerf_mul(arithmetic, alpha, less_one),
                       kerf_add(arithmetic, kerf_mul(arithmetic, alpha, e), kerf_negated(alpha)));
}

static kerf_real elu_rule(const kerf_reference *reference, long double x)
{
    const kerf_real alpha = kerf_exact(reference->args.params[ALPHA].real);
    return x > 0 ? kerf_exact(x) : negative_side(&reference->arithmetic, alpha, x);
}

static kerf_real selu_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real unscaled =
        x > 0 ? kerf_exact(x) : negative_side(arithmetic, kerf_exact(SELU_ALPHA), x);
    return kerf_mul(arithmetic, kerf_exact(SELU_SCALE), unscaled);
}

KERF_UNARY_OP(elu, elu_rule, .formula = "output = input > 0 ? input : alpha * (e^input - 1)",
              .authority = "MPFR, ONNX, PyTorch", .dtypes = KERF_FLOATS, .params = params,
              .landmarks = kerf_activation_landmarks, .shape = kerf_function_shape);
KERF_UNARY_OP(selu, selu_rule, .formula = "output = 1.0507... * elu(input), with alpha = 1.6732...",
              .authority = "MPFR, ONNX, PyTorch", .landmarks = kerf_activation_landmarks,
              KERF_FUNCTION_FIELDS);
