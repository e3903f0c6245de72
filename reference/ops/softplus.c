/* softplus, log_sigmoid, which mirrors it, and mish, which is gated by it; and their gradients. */
#include "reference/families/backward.h"

enum { RANK, SHAPE, BETA, THRESHOLD };

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [BETA] = {"beta", KERF_SCALAR, .plain = 1, .optional = true, .range = kerf_moderate_scalars},
    [THRESHOLD] = {"threshold", KERF_SCALAR, .plain = 20, .optional = true,
                   .range = kerf_unsigned_scalars},
    {0},
};

static kerf_real scaled_input(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real beta = kerf_exact(reference->args.params[BETA].real);
    const kerf_real z = kerf_stored(arithmetic, kerf_mul(arithmetic, beta, kerf_exact(x)));
    return (kerf_real){z.value, z.error, 0};
}

/* `linear` past the threshold, and `soft` up to it. A kernel may count on the threshold to keep e^z
 * from overflowing. */
static kerf_real by_threshold(const kerf_reference *reference, kerf_real z, kerf_real soft,
                              long double linear)
{
    const double threshold = reference->args.params[THRESHOLD].real;
    if (z.value - z.error > threshold)
        return kerf_exact(linear);
    if (kerf_exponential_overflows(&reference->arithmetic, z))
        soft.alternatives |= KERF_MAY_OVERFLOW;
    /* The rounding of z, or of the threshold, may decide the side. */
    const bool either = z.value + z.error > fminl(threshold, kerf_loaded(reference, threshold));
    return either ? kerf_either(soft, kerf_exact(linear)) : soft;
}

static kerf_real softplus_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real beta = kerf_exact(reference->args.params[BETA].real);
    const kerf_real z = scaled_input(reference, x);
    const kerf_real soft = kerf_ratio(arithmetic, kerf_soft_maximum(arithmetic, z), beta);
    return by_threshold(reference, z, kerf_amplified(arithmetic, soft, 1 / beta.value), x);
}

/* grad * sigmoid(z), or grad * e^z / (e^z + 1), whose first product may overflow. */
static kerf_real softplus_gradient(const kerf_reference *reference, long double grad, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real z = scaled_input(reference, x);
    kerf_real soft = KERF_PRODUCT_OF(arithmetic, kerf_exact(grad), kerf_logistic(arithmetic, z));
    soft.error += kerf_rounded(arithmetic, soft.value, 1).error;
    if (kerf_exponential_overflows(arithmetic, (kerf_real){z.value + logl(fabsl(grad)), z.error}))
        soft.alternatives |= KERF_MAY_OVERFLOW;
    return by_threshold(reference, z, soft, grad);
}

static kerf_real log_sigmoid_rule(const kerf_reference *reference, long double x)
{
    return kerf_negated(kerf_soft_maximum(&reference->arithmetic, kerf_exact(-x)));
}

static kerf_real log_sigmoid_gradient(const kerf_reference *reference, long double grad,
                                      long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    return KERF_PRODUCT_OF(arithmetic, kerf_exact(grad), kerf_logistic(arithmetic, kerf_exact(-x)));
}

static long double over_two_more(long double n)
{
    return isinf(n) ? 1 : n / (n + 2);
}

/* tanh(softplus(x)), or n / (n + 2) with n = e^x * (e^x + 2). */
static kerf_real mish_gate(const kerf_arithmetic *arithmetic, long double x)
{
    const kerf_real soft = kerf_stored(arithmetic, kerf_soft_maximum(arithmetic, kerf_exact(x)));
    const kerf_real e = kerf_exponential(arithmetic, kerf_exact(x));
    const kerf_real n = kerf_mul(arithmetic, e, kerf_add(arithmetic, e, kerf_exact(2)));
    kerf_real rational = kerf_image(over_two_more, kerf_stored(arithmetic, n));
    /* A sum and a reciprocal come before its last rounding. */
    rational.error += kerf_rounded(arithmetic, rational.value + rational.error, 2).error;
    return kerf_either(kerf_through(arithmetic, tanhl, soft), rational);
}

static kerf_real mish_rule(const kerf_reference *reference, long double x)
{
    return kerf_gated(&reference->arithmetic, x, mish_gate(&reference->arithmetic, x));
}

/* With t = tanh(softplus(x)), the derivative is t + x * sigmoid(x) * (1 - t^2). */
static kerf_real mish_gradient(const kerf_reference *reference, long double grad, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    if (isinf(x))
        return kerf_passed_at_infinity(grad, x);
    const kerf_real soft = kerf_stored(arithmetic, kerf_soft_maximum(arithmetic, kerf_exact(x)));
    const kerf_real rest =
        KERF_PRODUCT_OF(arithmetic, kerf_exact(x), kerf_logistic(arithmetic, kerf_exact(x)),
                        kerf_tanh_slope(arithmetic, soft));
    return KERF_PRODUCT_OF(arithmetic, kerf_exact(grad),
                           kerf_add(arithmetic, mish_gate(arithmetic, x), rest));
}

KERF_UNARY_OP(
    softplus, softplus_rule,
    .formula = "output = beta * input > threshold ? input : ln(1 + e^(beta * input)) / beta",
    .authority = "MPFR, ONNX, PyTorch", .dtypes = KERF_FLOATS, .params = params,
    .landmarks = kerf_activation_landmarks, .shape = kerf_function_shape);
KERF_UNARY_OP(mish, mish_rule, .formula = "output = input * tanh(ln(1 + e^input))",
              .authority = "MPFR, PyTorch", .landmarks = kerf_activation_landmarks,
              KERF_FUNCTION_FIELDS);
KERF_UNARY_OP(log_sigmoid, log_sigmoid_rule, .formula = "output = ln(sigmoid(input))",
              KERF_ACTIVATION_FIELDS, KERF_FUNCTION_FIELDS);

KERF_BACKWARD_OP(softplus_backward, softplus_gradient, kerf_backward_from_input,
                 .formula = "grad_input = grad_output * softplus'(input)", .params = params,
                 KERF_ACTIVATION_FIELDS);
KERF_BACKWARD_OP(log_sigmoid_backward, log_sigmoid_gradient, kerf_backward_from_input,
                 .formula = "grad_input = grad_output * sigmoid(-input)",
                 .params = kerf_unary_params, KERF_ACTIVATION_FIELDS);
KERF_BACKWARD_OP(mish_backward, mish_gradient, kerf_backward_from_input,
                 .formula = "grad_input = grad_output * mish'(input)", .params = kerf_unary_params,
                 KERF_ACTIVATION_FIELDS);
