/* elu; selu, which is elu with fixed constants; celu, which has no corner; and their gradients. */
#include "reference/families/backward.h"

enum { RANK, SHAPE, ALPHA };

#define SELU_ALPHA 1.6732632423543772848170429916717L
#define SELU_SCALE 1.0507009873554804934193349852946L

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [ALPHA] = {"alpha", KERF_SCALAR, .plain = 1, .optional = true, .range = kerf_finite_scalars},
    {0},
};

static const kerf_param celu_params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [ALPHA] = {"alpha", KERF_SCALAR, .plain = 1, .optional = true, .range = kerf_moderate_scalars},
    {0},
};

/* alpha * expm1(x). Up to -1, where nothing cancels, also alpha * (e^x - 1) and alpha * e^x -
 * alpha. Above, those two pass as far as they keep the relative error that they have at -1. */
static kerf_real negative_side(const kerf_arithmetic *arithmetic, kerf_real alpha, kerf_real x)
{
    const kerf_real far = x.value > -1 ? kerf_exact(-1) : x;
    const kerf_real e = kerf_exponential(arithmetic, far);
    const kerf_real subtracted =
        kerf_either(kerf_mul(arithmetic, alpha, kerf_add(arithmetic, e, kerf_exact(-1))),
                    kerf_add(arithmetic, kerf_mul(arithmetic, alpha, e), kerf_negated(alpha)));
    kerf_real result = kerf_mul(arithmetic, alpha, kerf_through(arithmetic, expm1l, x));
    result.error = fmaxl(result.error, subtracted.error * expm1l(x.value) / expm1l(far.value));
    return kerf_amplified(arithmetic, result, alpha.value);
}

static kerf_real elu_rule(const kerf_reference *reference, long double x)
{
    const kerf_real alpha = kerf_exact(reference->args.params[ALPHA].real);
    return x > 0 ? kerf_exact(x) : negative_side(&reference->arithmetic, alpha, kerf_exact(x));
}

static kerf_real selu_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real unscaled =
        x > 0 ? kerf_exact(x) : negative_side(arithmetic, kerf_exact(SELU_ALPHA), kerf_exact(x));
    return kerf_mul(arithmetic, kerf_exact(SELU_SCALE), unscaled);
}

static kerf_real over_alpha(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real alpha = kerf_exact(reference->args.params[ALPHA].real);
    const kerf_real z = kerf_stored(arithmetic, kerf_ratio(arithmetic, kerf_exact(x), alpha));
    return (kerf_real){z.value, z.error, 0};
}

static kerf_real celu_rule(const kerf_reference *reference, long double x)
{
    const kerf_real alpha = kerf_exact(reference->args.params[ALPHA].real);
    return x > 0 ? kerf_exact(x)
                 : negative_side(&reference->arithmetic, alpha, over_alpha(reference, x));
}

/* grad * scale * (z > 0 ? 1 : alpha * e^z). NaN may take either side. */
static kerf_real gradient(const kerf_arithmetic *arithmetic, long double grad, long double scale,
                          kerf_real alpha, kerf_real z)
{
    const kerf_real above = KERF_PRODUCT_OF(arithmetic, kerf_exact(grad), kerf_exact(scale));
    if (z.value > 0)
        return above;
    const kerf_real below = KERF_PRODUCT_OF(arithmetic, kerf_exact(grad), kerf_exact(scale), alpha,
                                            kerf_exponential(arithmetic, z));
    return isnan(z.value) ? kerf_either(above, below) : below;
}

static kerf_real elu_gradient(const kerf_reference *reference, long double grad, long double x)
{
    const kerf_real alpha = kerf_exact(reference->args.params[ALPHA].real);
    return gradient(&reference->arithmetic, grad, 1, alpha, kerf_exact(x));
}

static kerf_real selu_gradient(const kerf_reference *reference, long double grad, long double x)
{
    return gradient(&reference->arithmetic, grad, SELU_SCALE, kerf_exact(SELU_ALPHA),
                    kerf_exact(x));
}

/* The chain rule leaves alpha * (1 / alpha), which a kernel need not cancel. */
static kerf_real celu_gradient(const kerf_reference *reference, long double grad, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real alpha = kerf_exact(reference->args.params[ALPHA].real);
    if (x > 0)
        return kerf_exact(grad);
    const kerf_real below =
        KERF_PRODUCT_OF(arithmetic, kerf_exact(grad), alpha, kerf_inverse_of(arithmetic, alpha),
                        kerf_exponential(arithmetic, over_alpha(reference, x)));
    return isnan(x) ? kerf_either(kerf_exact(grad), below) : below;
}

KERF_UNARY_OP(elu, elu_rule, .formula = "output = input > 0 ? input : alpha * (e^input - 1)",
              .authority = "MPFR, ONNX, PyTorch", .dtypes = KERF_FLOATS, .params = params,
              .landmarks = kerf_activation_landmarks, .shape = kerf_function_shape);
KERF_UNARY_OP(selu, selu_rule, .formula = "output = 1.0507... * elu(input), with alpha = 1.6732...",
              .authority = "MPFR, ONNX, PyTorch", .landmarks = kerf_activation_landmarks,
              KERF_FUNCTION_FIELDS);
KERF_UNARY_OP(celu, celu_rule,
              .formula = "output = input > 0 ? input : alpha * (e^(input / alpha) - 1)",
              .dtypes = KERF_FLOATS, .params = celu_params, .shape = kerf_function_shape,
              KERF_ACTIVATION_FIELDS);

KERF_BACKWARD_OP(elu_backward, elu_gradient, kerf_backward_from_input,
                 .formula = "grad_input = grad_output * (input > 0 ? 1 : alpha * e^input)",
                 .params = params, KERF_ACTIVATION_FIELDS);
KERF_BACKWARD_OP(selu_backward, selu_gradient, kerf_backward_from_input,
                 .formula = "grad_input = grad_output * selu'(input)", .params = kerf_unary_params,
                 KERF_ACTIVATION_FIELDS);
KERF_BACKWARD_OP(celu_backward, celu_gradient, kerf_backward_from_input,
                 .formula = "grad_input = grad_output * (input > 0 ? 1 : e^(input / alpha))",
                 .params = celu_params, KERF_ACTIVATION_FIELDS);
