#include "reference/families/backward.h"

enum { RANK, SHAPE, APPROXIMATE };
enum { BY_ERF, BY_TANH };

static const char *const forms[] = {[BY_ERF] = "none", [BY_TANH] = "tanh", NULL};

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [APPROXIMATE] = {"approximate", KERF_CHOICE, .optional = true, .choices = forms},
    {0},
};

/* The minimum, where erf reaches 1 in f16, f32 and f64, where tables end, where the tanh form's
 * e^2z overflows in f32, and where x^3 does in f16 and f32. */
static const double landmarks[] = {0.7518, 3.668, 5.543, 8.374, 10, 10.06, 40.31, 6.981e12, 0};

/* 1 + erf(z) or erfc(-z), for z = x / sqrt(2). */
static kerf_real erf_gate(const kerf_arithmetic *arithmetic, long double x)
{
    const kerf_real z = kerf_rounded(arithmetic, x * M_SQRT1_2l, 2);
    return kerf_either(kerf_through(arithmetic, erfcl, kerf_negated(z)),
                       kerf_one_plus(arithmetic, kerf_through(arithmetic, erfl, z)));
}

/* z = sqrt(2 / pi) * (x + 0.044715 * x^3). Its terms have one sign. Its roundings are four
 * products, a sum, the coefficient, and three for the root. */
static kerf_real cubic(const kerf_arithmetic *arithmetic, long double x)
{
    return kerf_rounded(arithmetic, sqrtl(M_2_PIl) * (x + 0.044715L * x * x * x), 9);
}

/* 1 + tanh(z) or 2 * sigmoid(2z) */
static kerf_real tanh_gate(const kerf_arithmetic *arithmetic, long double x)
{
    const kerf_real z = cubic(arithmetic, x);
    const kerf_real half = kerf_logistic(arithmetic, kerf_times_power_of_two(z, 2));
    return kerf_either(kerf_times_power_of_two(half, 2),
                       kerf_one_plus(arithmetic, kerf_through(arithmetic, tanhl, z)));
}

/* x * gate / 2, halved first or last. */
static kerf_real rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const bool by_tanh = reference->args.params[APPROXIMATE].value == BY_TANH;
    const kerf_real gate = by_tanh ? tanh_gate(arithmetic, x) : erf_gate(arithmetic, x);
    return kerf_either(kerf_gated(arithmetic, x / 2, gate),
                       kerf_mul(arithmetic, kerf_gated(arithmetic, x, gate), kerf_exact(0.5)));
}

/* x times the gate's derivative, sqrt(2 / pi) * e^(-x^2 / 2). The exponent may be the square of a
 * rounded x / sqrt(2). */
static kerf_real erf_term(const kerf_arithmetic *arithmetic, long double x)
{
    const kerf_real bell = kerf_exponential(arithmetic, kerf_rounded(arithmetic, -x * x / 2, 5));
    return KERF_PRODUCT_OF(arithmetic, kerf_exact(x), bell,
                           kerf_rounded(arithmetic, sqrtl(M_2_PIl), 2));
}

/* Likewise x * (1 - tanh(z)^2) * z'. */
static kerf_real tanh_term(const kerf_arithmetic *arithmetic, long double x)
{
    const long double slope = sqrtl(M_2_PIl) * (1 + 3 * 0.044715L * x * x);
    return KERF_PRODUCT_OF(arithmetic, kerf_exact(x),
                           kerf_tanh_slope(arithmetic, cubic(arithmetic, x)),
                           kerf_rounded(arithmetic, slope, 9));
}

/* grad * (gate + x * gate') / 2 */
static kerf_real gradient(const kerf_reference *reference, long double grad, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    if (isinf(x))
        return kerf_passed_at_infinity(grad, x);
    const kerf_real twice =
        reference->args.params[APPROXIMATE].value == BY_TANH
            ? kerf_add(arithmetic, tanh_gate(arithmetic, x), tanh_term(arithmetic, x))
            : kerf_add(arithmetic, erf_gate(arithmetic, x), erf_term(arithmetic, x));
    return KERF_PRODUCT_OF(arithmetic, kerf_exact(grad), twice, kerf_exact(0.5));
}

KERF_UNARY_OP(gelu, rule,
              .formula = "output = input * (1 + erf(input / sqrt(2))) / 2, or its tanh form",
              .authority = "MPFR, PyTorch", .dtypes = KERF_FLOATS, .params = params,
              .landmarks = landmarks, .shape = kerf_function_shape);
KERF_BACKWARD_OP(gelu_backward, gradient, kerf_backward_from_input,
                 .formula = "grad_input = grad_output * gelu'(input)", .authority = "MPFR, PyTorch",
                 .params = params, .landmarks = landmarks);
