/* sigmoid and silu, and their piecewise linear stand-ins. */
#include "reference/families/activation.h"

static kerf_real sigmoid_rule(const kerf_reference *reference, long double x)
{
    return kerf_logistic(&reference->arithmetic, kerf_exact(x));
}

static kerf_real silu_rule(const kerf_reference *reference, long double x)
{
    return kerf_gated(&reference->arithmetic, x, sigmoid_rule(reference, x));
}

/* Nothing changes past +-4, so no step need look like an overflow. */
static kerf_real near_zero(const kerf_arithmetic *arithmetic, long double x)
{
    return kerf_limit(arithmetic, kerf_exact(x), -4, 4);
}

/* clamp(x + 3, 0, 6) */
static kerf_real ramp(const kerf_arithmetic *arithmetic, long double x)
{
    return kerf_limit(arithmetic, kerf_add(arithmetic, near_zero(arithmetic, x), kerf_exact(3)), 0,
                      6);
}

/* ramp / 6, or clamp(x / 6 + 1/2, 0, 1), which cancels near -3. */
static kerf_real hardsigmoid_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real sixth = kerf_ratio(arithmetic, near_zero(arithmetic, x), kerf_exact(6));
    return kerf_either(kerf_ratio(arithmetic, ramp(arithmetic, x), kerf_exact(6)),
                       kerf_limit(arithmetic, kerf_add(arithmetic, sixth, kerf_exact(0.5)), 0, 1));
}

/* x * hardsigmoid(x), or with the division after the product or before it. */
static kerf_real hardswish_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real gate = ramp(arithmetic, x);
    const kerf_real usual = kerf_gated(arithmetic, x, hardsigmoid_rule(reference, x));
    const kerf_real late = kerf_ratio(arithmetic, kerf_gated(arithmetic, x, gate), kerf_exact(6));
    const kerf_real early =
        kerf_mul(arithmetic, kerf_ratio(arithmetic, kerf_exact(x), kerf_exact(6)), gate);
    return kerf_either(usual, kerf_either(late, early));
}

static const double corners[] = {3, 6, 0};

KERF_UNARY_OP(sigmoid, sigmoid_rule, .formula = "output = 1 / (1 + e^-input)",
              .authority = "MPFR, ONNX, PyTorch", .landmarks = kerf_activation_landmarks,
              KERF_FUNCTION_FIELDS);
KERF_UNARY_OP(silu, silu_rule, .formula = "output = input * sigmoid(input)",
              .authority = "MPFR, PyTorch", .landmarks = kerf_activation_landmarks,
              KERF_FUNCTION_FIELDS);
KERF_UNARY_OP(hardsigmoid, hardsigmoid_rule, .formula = "output = clamp(input / 6 + 1/2, 0, 1)",
              .authority = "MPFR, PyTorch", .landmarks = corners, KERF_FUNCTION_FIELDS);
KERF_UNARY_OP(hardswish, hardswish_rule, .formula = "output = input * hardsigmoid(input)",
              .authority = "MPFR, ONNX, PyTorch", .landmarks = corners, KERF_FUNCTION_FIELDS);
