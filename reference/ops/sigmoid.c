/* sigmoid and silu, and their piecewise linear stand-ins; and the gradients of those and of tanh.
 */
#include "reference/families/backward.h"

static kerf_real sigmoid_rule(const kerf_reference *reference, long double x)
{
    return kerf_logistic(&reference->arithmetic, kerf_exact(x));
}

/* The main terms for 1 / (1 + e^-x): two roundings of the divisor, and the share of it that is the
 * exponential's error. Far out, where that may overflow, they do not hold. */
static void bound_sigmoid(const kerf_reference *reference, const kerf_slice *slice)
{
    const double *operands = reference->values[0] + slice->first;
    const double unit = (double)reference->arithmetic.unit * KERF_INSIDE_BOUND;
    const double of_exp = 1 + fmax(reference->arithmetic.contract.ulps - 0.5, 0);
    const double farthest = 0.9 * log((double)reference->arithmetic.highest);
    kerf_slice_exact(slice);
    for (int64_t i = 0; i < slice->count; i++) {
        const double size = fabs(operands[i]);
        const double value = slice->value[i];
        const double roundings = 2 + (1 - value) * (of_exp + 2 * size);
        slice->bound[i] = size < farthest ? value * unit * roundings : 0;
    }
}

KERF_UNARY_SLICE(sigmoid, 1 / (1 + exp(fabs(x) > 700 ? copysign(700, -x) : -x)),
                 bound_sigmoid(reference, slice))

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

static kerf_real sigmoid_gradient(const kerf_reference *reference, long double grad, long double y)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    return KERF_PRODUCT_OF(arithmetic, kerf_exact(grad), kerf_exact(y),
                           kerf_difference_of(arithmetic, 1, y));
}

/* 1 - y^2 or (1 - y)(1 + y) */
static kerf_real tanh_gradient(const kerf_reference *reference, long double grad, long double y)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real slope =
        kerf_one_plus(arithmetic, kerf_mul(arithmetic, kerf_exact(-y), kerf_exact(y)));
    return kerf_either(KERF_PRODUCT_OF(arithmetic, kerf_exact(grad),
                                       kerf_difference_of(arithmetic, 1, y),
                                       kerf_difference_of(arithmetic, 1, -y)),
                       KERF_PRODUCT_OF(arithmetic, kerf_exact(grad), slope));
}

/* With s = sigmoid(x), the derivative is s * (1 + x * (1 - s)), or s + x * s * (1 - s). */
static kerf_real silu_gradient(const kerf_reference *reference, long double grad, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    if (isinf(x))
        return kerf_passed_at_infinity(grad, x);
    const kerf_real rest = KERF_PRODUCT_OF(arithmetic, kerf_exact(x),
                                           kerf_logistic_complement(arithmetic, kerf_exact(x)));
    const kerf_real s = sigmoid_rule(reference, x);
    const kerf_real slope = kerf_add(arithmetic, s, KERF_PRODUCT_OF(arithmetic, s, rest));
    return kerf_either(
        KERF_PRODUCT_OF(arithmetic, kerf_exact(grad), s, kerf_one_plus(arithmetic, rest)),
        KERF_PRODUCT_OF(arithmetic, kerf_exact(grad), slope));
}

/* Whether the rounding of x / 6 + 1/2 may put it on either side of 0 or of 1. */
static bool is_at_corner(const kerf_arithmetic *arithmetic, long double x)
{
    const kerf_real sixth = kerf_ratio(arithmetic, near_zero(arithmetic, x), kerf_exact(6));
    const kerf_real line = kerf_stored(arithmetic, kerf_add(arithmetic, sixth, kerf_exact(0.5)));
    return fabsl(line.value) <= line.error || fabsl(line.value - 1) <= line.error;
}

static kerf_real hardsigmoid_gradient(const kerf_reference *reference, long double grad,
                                      long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real inside = kerf_ratio(arithmetic, kerf_passed_if(true, grad, x), kerf_exact(6));
    const kerf_real outside = kerf_passed_if(false, grad, 0);
    if (isnan(x) || is_at_corner(arithmetic, x))
        return kerf_either(inside, outside);
    return fabsl(x) < 3 ? inside : outside;
}

/* Between the corners, x / 3 + 1/2 or (2x + 3) / 6. On them, libraries take either side. */
static kerf_real hardswish_gradient(const kerf_reference *reference, long double grad,
                                    long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real outside = kerf_passed_if(x > 0, grad, x);
    if (!(fabsl(x) < 3) && !is_at_corner(arithmetic, x))
        return outside;
    const kerf_real third = kerf_ratio(arithmetic, kerf_exact(x), kerf_exact(3));
    const kerf_real slope = kerf_either(
        kerf_add(arithmetic, third, kerf_exact(0.5)),
        kerf_ratio(arithmetic, kerf_difference_of(arithmetic, 2 * x, -3), kerf_exact(6)));
    const kerf_real inside = KERF_PRODUCT_OF(arithmetic, kerf_exact(grad), slope);
    return is_at_corner(arithmetic, x) ? kerf_either(inside, outside) : inside;
}

static const double unit_marks[] = {1, 0.5, 0};
static const double corners[] = {3, 6, 0};

KERF_UNARY_OP(sigmoid, sigmoid_rule, .slice = sigmoid_slice,
              .formula = "output = 1 / (1 + e^-input)", .authority = "MPFR, ONNX, PyTorch",
              .landmarks = kerf_activation_landmarks, KERF_FUNCTION_FIELDS);
KERF_UNARY_OP(silu, silu_rule, .formula = "output = input * sigmoid(input)",
              .authority = "MPFR, PyTorch", .landmarks = kerf_activation_landmarks,
              KERF_FUNCTION_FIELDS);
KERF_UNARY_OP(hardsigmoid, hardsigmoid_rule, .formula = "output = clamp(input / 6 + 1/2, 0, 1)",
              .authority = "MPFR, PyTorch", .landmarks = corners, KERF_FUNCTION_FIELDS);
KERF_UNARY_OP(hardswish, hardswish_rule, .formula = "output = input * hardsigmoid(input)",
              .authority = "MPFR, ONNX, PyTorch", .landmarks = corners, KERF_FUNCTION_FIELDS);

KERF_BACKWARD_OP(sigmoid_backward, sigmoid_gradient, kerf_backward_from_output,
                 .formula = "grad_input = grad_output * output * (1 - output)",
                 .authority = "MPFR, PyTorch", .params = kerf_unary_params,
                 .landmarks = unit_marks);
KERF_BACKWARD_OP(tanh_backward, tanh_gradient, kerf_backward_from_output,
                 .formula = "grad_input = grad_output * (1 - output^2)",
                 .authority = "MPFR, PyTorch", .params = kerf_unary_params,
                 .landmarks = unit_marks);
KERF_BACKWARD_OP(silu_backward, silu_gradient, kerf_backward_from_input,
                 .formula = "grad_input = grad_output * silu'(input)", .params = kerf_unary_params,
                 KERF_ACTIVATION_FIELDS);
KERF_BACKWARD_OP(hardsigmoid_backward, hardsigmoid_gradient, kerf_backward_from_input,
                 .formula = "grad_input = |input| < 3 ? grad_output / 6 : 0",
                 .authority = "PyTorch", .params = kerf_unary_params, .landmarks = corners);
KERF_BACKWARD_OP(hardswish_backward, hardswish_gradient, kerf_backward_from_input,
                 .formula = "grad_input = grad_output * hardswish'(input)", .authority = "PyTorch",
                 .params = kerf_unary_params, .landmarks = corners);
