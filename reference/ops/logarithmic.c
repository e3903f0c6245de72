/* The ops on probabilities and their logarithms. */
#include "reference/families/backward.h"

/* a * logarithm, which is 0 for an `a` of 0 unless `b` is NaN. */
static kerf_real times_logarithm(const kerf_arithmetic *arithmetic, long double a, long double b,
                                 kerf_scalar_function *logarithm)
{
    if (a == 0 && !isnan(b))
        return kerf_exact(0);
    return kerf_mul(arithmetic, kerf_exact(a), kerf_function(arithmetic, logarithm(b)));
}

static kerf_real xlogy_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    return times_logarithm(arithmetic, a, b, logl);
}

static kerf_real xlog1py_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    return times_logarithm(arithmetic, a, b, log1pl);
}

static kerf_real entr_rule(const kerf_reference *reference, long double x)
{
    return x < 0 ? kerf_exact(-INFINITY) : xlogy_rule(&reference->arithmetic, -x, x);
}

/* max(a, b) + log1p(base^-|a - b|) / ln(base) */
static kerf_real added_in_logarithms(const kerf_arithmetic *arithmetic, long double a,
                                     long double b, long double log_base)
{
    if (!isfinite(a) || !isfinite(b))
        return kerf_exact(a > b || isnan(a) ? a : b);
    const int conversions = log_base == 1 ? 0 : 2;
    const kerf_real gap = kerf_rounded(arithmetic, -fabsl(a - b) * log_base, 1 + conversions);
    const kerf_real rest = kerf_soft_maximum(arithmetic, gap);
    return kerf_add(arithmetic, kerf_exact(fmaxl(a, b)),
                    conversions ? kerf_ratio(arithmetic, rest, kerf_exact(log_base)) : rest);
}

static kerf_real logaddexp_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    return added_in_logarithms(arithmetic, a, b, 1);
}

static kerf_real logaddexp2_rule(const kerf_arithmetic *arithmetic, long double a, long double b)
{
    return added_in_logarithms(arithmetic, a, b, M_LN2l);
}

enum { RANK, SHAPE, EPS };

static kerf_range eps_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){0, 0.5};
}

static const kerf_param logit_params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [EPS] = {"eps", KERF_SCALAR, .optional = true, .range = eps_range},
    {0},
};

/* ln(p / (1 - p)), or ln(p) - log1p(-p), for p = 1 - q. */
static kerf_real log_odds(const kerf_arithmetic *arithmetic, long double p, long double q)
{
    if (!(p > 0 && q > 0))
        return kerf_exact(p == 0 ? -INFINITY : q == 0 ? INFINITY : NAN);
    kerf_real quotient = kerf_function(arithmetic, logl(p / q));
    quotient.error += kerf_gamma(arithmetic, 3);
    return kerf_either(quotient, kerf_add(arithmetic, kerf_function(arithmetic, logl(p)),
                                          kerf_function(arithmetic, -logl(q))));
}

/* 1 - eps, as the kernel may hold it. */
static long double rounded_limit(const kerf_reference *reference)
{
    return kerf_loaded(reference, 1.0L - reference->args.params[EPS].real);
}

static kerf_real logit_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const long double eps = reference->args.params[EPS].real;
    if (eps == 0 || isnan(x))
        return log_odds(arithmetic, x, 1 - x);
    const long double raised = fmaxl(x, eps);
    const long double p = fminl(raised, rounded_limit(reference));
    return kerf_either(log_odds(arithmetic, fminl(raised, 1 - eps), fmaxl(1 - raised, eps)),
                       log_odds(arithmetic, p, 1 - p));
}

/* Outside the limits it is 0 with an eps, and NaN without. */
static kerf_real logit_gradient(const kerf_reference *reference, long double grad, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const long double eps = reference->args.params[EPS].real;
    const kerf_real outside = eps == 0 ? kerf_exact(NAN) : kerf_passed_if(false, grad, 0);
    const kerf_real spread =
        kerf_mul(arithmetic, kerf_exact(fabsl(x)), kerf_difference_of(arithmetic, 1, x));
    kerf_real inside = kerf_ratio(arithmetic, kerf_exact(grad), spread);
    /* The sign of -0 may or may not reach the infinity. */
    inside.alternatives |= x == 0 && signbit(x) ? KERF_MAY_OVERFLOW : 0;
    const bool within = x >= eps && 1 - x >= eps;
    if (isnan(x) || within != (x >= eps && x <= rounded_limit(reference)))
        return kerf_either(inside, outside);
    return within ? inside : outside;
}

static const double unit_marks[] = {1, 0.5, 1 / M_E, 0};

#define FIELDS .authority = "MPFR, PyTorch", .landmarks = unit_marks

KERF_BINARY_OP(xlogy, "a * ln(b), and 0 where a is", "MPFR, PyTorch", .dtypes = KERF_FLOATS,
               .landmarks = unit_marks);
KERF_BINARY_OP(xlog1py, "a * ln(1 + b), and 0 where a is", "MPFR, PyTorch", .dtypes = KERF_FLOATS,
               .landmarks = unit_marks);
KERF_BINARY_OP(logaddexp, "ln(e^a + e^b)", "MPFR, PyTorch", .dtypes = KERF_FLOATS,
               .landmarks = kerf_activation_landmarks);
KERF_BINARY_OP(logaddexp2, "log2(2^a + 2^b)", "MPFR, PyTorch", .dtypes = KERF_FLOATS);
KERF_UNARY_OP(entr, entr_rule,
              .formula = "output = -input * ln(input); 0 at 0, and -infinity below", FIELDS,
              KERF_FUNCTION_FIELDS);
KERF_UNARY_OP(
    logit, logit_rule,
    .formula = "output = ln(p / (1 - p)), where p = input, clamped to [eps, 1 - eps] if eps > 0",
    .dtypes = KERF_FLOATS, .params = logit_params, .shape = kerf_function_shape, FIELDS);
KERF_BACKWARD_OP(logit_backward, logit_gradient, kerf_backward_from_input,
                 .formula = "grad_input = grad_output / (input * (1 - input))",
                 .params = logit_params, .authority = "PyTorch", .landmarks = unit_marks);
