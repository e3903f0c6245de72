/* softplus, and mish, which is gated by it. */
#include "reference/families/activation.h"

enum { RANK, SHAPE, BETA, THRESHOLD };

static kerf_range beta_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){0x1p-8, 0x1p8};
}

static kerf_range threshold_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){0, kerf_format_of(args->dtype)->highest};
}

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [BETA] = {"beta", KERF_SCALAR, .plain = 1, .optional = true, .range = beta_range},
    [THRESHOLD] = {"threshold", KERF_SCALAR, .plain = 20, .optional = true,
                   .range = threshold_range},
    {0},
};

/* max(z, 0) + log1p(e^-|z|), or ln(1 + e^z), which loses a small e^z and may overflow. */
static kerf_real soft_maximum(const kerf_arithmetic *arithmetic, kerf_real z)
{
    const kerf_real e =
        kerf_stored(arithmetic, kerf_exponential(arithmetic, z.value < 0 ? z : kerf_negated(z)));
    const kerf_real folded =
        kerf_add(arithmetic, z.value < 0 ? kerf_exact(0) : z, kerf_through(arithmetic, log1pl, e));
    const kerf_real sum =
        kerf_stored(arithmetic, kerf_one_plus(arithmetic, kerf_exponential(arithmetic, z)));
    return kerf_either(folded, sum.alternatives & KERF_MAY_OVERFLOW
                                   ? kerf_exact(INFINITY)
                                   : kerf_through(arithmetic, logl, sum));
}

static kerf_real softplus_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real beta = kerf_exact(reference->args.params[BETA].real);
    const double threshold = reference->args.params[THRESHOLD].real;
    const kerf_real z = kerf_stored(arithmetic, kerf_mul(arithmetic, beta, kerf_exact(x)));
    if (z.value - z.error > threshold)
        return kerf_exact(x);
    const kerf_real soft =
        kerf_ratio(arithmetic, soft_maximum(arithmetic, (kerf_real){z.value, z.error, 0}), beta);
    /* The rounding of z, or of the threshold, may decide the side. */
    const bool linear = z.value + z.error > fminl(threshold, kerf_loaded(reference, threshold));
    return linear ? kerf_either(soft, kerf_exact(x)) : soft;
}

/* tanh(ln(s)) = (s^2 - 1) / (s^2 + 1), in terms of s^2. */
static long double tanh_of_log(long double square)
{
    return 1 - 2 / (square + 1);
}

static kerf_real mish_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real soft = kerf_stored(arithmetic, soft_maximum(arithmetic, kerf_exact(x)));
    const kerf_real sum = kerf_one_plus(arithmetic, kerf_exponential(arithmetic, kerf_exact(x)));
    kerf_real rational =
        kerf_image(tanh_of_log, kerf_stored(arithmetic, kerf_mul(arithmetic, sum, sum)));
    /* A difference, a sum and a reciprocal come before its last rounding. */
    rational.error += kerf_rounded(arithmetic, rational.value + rational.error, 3).error;
    return kerf_gated(arithmetic, x, kerf_either(kerf_through(arithmetic, tanhl, soft), rational));
}

KERF_UNARY_OP(
    softplus, softplus_rule,
    .formula = "output = beta * input > threshold ? input : ln(1 + e^(beta * input)) / beta",
    .authority = "MPFR, ONNX, PyTorch", .dtypes = KERF_FLOATS, .params = params,
    .landmarks = kerf_activation_landmarks, .shape = kerf_function_shape);
KERF_UNARY_OP(mish, mish_rule, .formula = "output = input * tanh(ln(1 + e^input))",
              .authority = "MPFR, PyTorch", .landmarks = kerf_activation_landmarks,
              KERF_FUNCTION_FIELDS);
