/* The special functions of one operand. docs/ops/elementwise.md lists their formulas. */
#include "reference/families/special.h"
#include "reference/families/activation.h"
#include "reference/families/operands.h"

/* As kerf_function, for a value from special.h. */
static kerf_real special(const kerf_arithmetic *arithmetic, long double value)
{
    kerf_real result = kerf_function(arithmetic, value);
    if (isfinite(value))
        result.error += KERF_SPECIAL_ERROR * fabsl(value);
    return result;
}

#define WITHIN_ULPS(op, value)                                                 \
    static kerf_real op##_rule(const kerf_reference *reference, long double x) \
    {                                                                          \
        return special(&reference->arithmetic, value);                         \
    }

WITHIN_ULPS(sinpi, kerf_sinpi(x))
WITHIN_ULPS(cospi, kerf_cospi(x))
WITHIN_ULPS(tgamma, tgammal(x))
WITHIN_ULPS(erfinv, kerf_erfinv(x))
WITHIN_ULPS(ndtri, kerf_ndtri(x))
WITHIN_ULPS(i0e, kerf_scaled_bessel_i(0, x))
WITHIN_ULPS(i1e, kerf_scaled_bessel_i(1, x))

/* ULPs. Like e^|x| times the scaled function, it may overflow where that factor does. */
static kerf_real bessel(const kerf_arithmetic *arithmetic, int order, long double x)
{
    if (isinf(x))
        return (kerf_real){order ? x : INFINITY, 0, KERF_MAY_BE_NAN};
    kerf_real result = special(arithmetic, expl(fabsl(x)) * kerf_scaled_bessel_i(order, x));
    if (expl(fabsl(x)) > arithmetic->highest && fabsl(result.value) <= arithmetic->highest)
        result.alternatives |= KERF_MAY_OVERFLOW;
    return result;
}

static kerf_real i0_rule(const kerf_reference *reference, long double x)
{
    return bessel(&reference->arithmetic, 0, x);
}

static kerf_real i1_rule(const kerf_reference *reference, long double x)
{
    return bessel(&reference->arithmetic, 1, x);
}

/* ULPs; below 0 also 2 * e^(x^2) - erfcx(-x). */
static kerf_real erfcx_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real result = special(arithmetic, kerf_erfcx(x));
    if (!(x < 0) || isinf(result.value))
        return result;
    const kerf_real e = kerf_exponential(arithmetic, kerf_rounded(arithmetic, x * x, 1));
    return kerf_either(result, kerf_add(arithmetic, kerf_times_power_of_two(e, 2),
                                        kerf_negated(special(arithmetic, kerf_erfcx(-x)))));
}

/* function(-x / sqrt(2)) / 2 */
static kerf_real half_at_scaled(const kerf_arithmetic *arithmetic, kerf_scalar_function *function,
                                long double x)
{
    const kerf_real z = kerf_rounded(arithmetic, -x * M_SQRT1_2l, 2);
    return kerf_mul(arithmetic, kerf_through(arithmetic, function, z), kerf_exact(0.5));
}

static kerf_real ndtr_rule(const kerf_reference *reference, long double x)
{
    return half_at_scaled(&reference->arithmetic, erfcl, x);
}

/* log1p(-ndtr(-x)) from -1 on, and ln(erfcx(-x / sqrt(2)) / 2) - x^2 / 2 up to 0. */
static kerf_real log_ndtr_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real tail = kerf_stored(arithmetic, ndtr_rule(reference, -x));
    const kerf_real upper = kerf_through(arithmetic, log1pl, kerf_negated(tail));
    if (!(x < 0))
        return upper;
    if (x * x / 4 > arithmetic->highest)
        return kerf_exact(-INFINITY);
    const kerf_real scaled = kerf_stored(arithmetic, half_at_scaled(arithmetic, kerf_erfcx, x));
    const kerf_real lower = kerf_add(arithmetic, kerf_through(arithmetic, logl, scaled),
                                     kerf_rounded(arithmetic, -x * x / 2, 4));
    return x < -1 ? lower : kerf_either(lower, upper);
}

/* sin(pi x) or cos(pi x), given its value, of a product with a rounded pi that is itself rounded.
 */
static kerf_real of_rounded_angle(const kerf_arithmetic *arithmetic, long double value,
                                  long double x)
{
    const long double moved = fminl(kerf_gamma(arithmetic, 2) * M_PIl * fabsl(x), 2);
    return (kerf_real){value, moved + special(arithmetic, fabsl(value) + moved).error, 0};
}

static kerf_real sinc_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    if (M_PIl * fabsl(x) * (1 + kerf_gamma(arithmetic, 3)) > arithmetic->highest)
        return (kerf_real){0, 1 / fabsl(x), KERF_MAY_BE_NAN};
    /* Here the sine is its argument, however that has underflowed. */
    if (fabsl(x) < arithmetic->unit)
        return special(arithmetic, x == 0 ? 1 : kerf_sinpi(x) / (M_PIl * x));
    const kerf_real inverse = kerf_rounded(arithmetic, 1 / (M_PIl * x), 2);
    return kerf_mul(arithmetic, of_rounded_angle(arithmetic, kerf_sinpi(x), x), inverse);
}

/* digamma(x + n) - the sum over k < n of 1 / (x + k), for the n that reaches 10. The first part is
 * a logarithm and two small terms. x + k is rounded each time that it doubles, so 4 times at most.
 */
static kerf_real stepped_digamma(const kerf_arithmetic *arithmetic, long double x)
{
    kerf_terms terms = {0};
    int steps = 0;
    for (; x + steps < 10; steps++)
        kerf_terms_add(arithmetic, &terms,
                       kerf_rounded(arithmetic, -1 / (x + steps), steps ? 4 : 0));
    kerf_real far = special(arithmetic, kerf_digamma(x + steps));
    if (isfinite(far.value))
        far.error += kerf_rounded(arithmetic, far.value, steps ? 4 : 2).error;
    kerf_terms_add(arithmetic, &terms, far);
    return kerf_terms_total(arithmetic, terms);
}

/* Below 0, digamma(1 - x) - pi * cot(pi * r), where r is the fraction of x. */
static kerf_real digamma_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    if (x == 0)
        return (kerf_real){-1 / x, 0, KERF_MAY_BE_NAN};
    if (!(x < 0))
        return stepped_digamma(arithmetic, x);
    const long double r = x - truncl(x);
    if (!(r < 0))
        return kerf_exact(NAN);
    const kerf_real cotangent = kerf_div(arithmetic, of_rounded_angle(arithmetic, kerf_cospi(r), r),
                                         of_rounded_angle(arithmetic, kerf_sinpi(r), r));
    kerf_real mirrored = stepped_digamma(arithmetic, 1 - x);
    /* 1 - x is rounded, and from 1 on y * digamma'(y) is below 2. */
    mirrored.error += 2 * arithmetic->unit;
    return kerf_add(arithmetic, mirrored, kerf_mul(arithmetic, kerf_exact(-M_PIl), cotangent));
}

/* Zeros and extremes, and the sizes from which f16, f32 and f64 have no fraction. */
static const double turn_marks[] = {0.25, 0.5, 1, 1.5, 2, 100, 0x1p10, 0x1p23, 0x1p52, 0};
/* Poles, the minimum, digamma's zeros, the usual end of its steps, and where gamma overflows. */
static const double gamma_marks[] = {
    1,      2,      3, 1.4616321449683622, 0.5040830082644554, 1.5734984731623904, 10, 9.2255,
    35.040, 171.62, 0};
/* The ends of the domains, the middle, and the usual seams. */
static const double inverse_marks[] = {
    1, 0.5, 0.7, 0.1353352832366127, 0.8646647167633873, 1.2664165549094176e-14, 0};
/* The usual seams, and for f16, f32 and f64 where e^x overflows and where the result does. */
static const double bessel_marks[] = {3.75,   8, 13.30, 88.72283905206835, 91.90, 709.782712893384,
                                      713.98, 0};
/* The usual seams, and where the result overflows in f16, f32 and f64. */
static const double erfcx_marks[] = {6.1, 50, 5e7, 3.2244, 9.3824, 26.6287, 0};
/* A seam, and for f16, f32 and f64 where the result reaches 1 and where it vanishes. */
static const double normal_marks[] = {1, 3.487, 5.420, 8.292, 14.170, 38.485, 0};

#define SPECIAL(op, text, marks, checked_by)                                             \
    KERF_UNARY_OP(op, op##_rule, .formula = "output = " text, .authority = (checked_by), \
                  .landmarks = (marks), KERF_FUNCTION_FIELDS)

SPECIAL(sinpi, "sin(pi * input)", turn_marks, "MPFR");
SPECIAL(cospi, "cos(pi * input)", turn_marks, "MPFR");
SPECIAL(sinc, "sin(pi * input) / (pi * input), and 1 at 0", turn_marks, "MPFR, PyTorch");
SPECIAL(tgamma, "gamma(input)", gamma_marks, "MPFR");
SPECIAL(digamma, "the derivative of ln|gamma| at input", gamma_marks, "MPFR, PyTorch");
SPECIAL(erfinv, "the inverse of erf at input", inverse_marks, "MPFR, PyTorch");
SPECIAL(erfcx, "e^(input^2) * erfc(input)", erfcx_marks, "MPFR, PyTorch");
SPECIAL(ndtr, "the normal distribution function at input", normal_marks, "MPFR");
SPECIAL(log_ndtr, "ln(ndtr(input))", normal_marks, "MPFR, PyTorch");
SPECIAL(ndtri, "the inverse of ndtr at input", inverse_marks, "MPFR, PyTorch");
SPECIAL(i0, "the modified Bessel function of order 0 at input", bessel_marks, "MPFR, PyTorch");
SPECIAL(i1, "the modified Bessel function of order 1 at input", bessel_marks, "MPFR, PyTorch");
SPECIAL(i0e, "e^-|input| * i0(input)", bessel_marks, "MPFR, PyTorch");
SPECIAL(i1e, "e^-|input| * i1(input)", bessel_marks, "MPFR, PyTorch");
