/* The elementary functions of one operand, each good to the contract's ULPs. */
#include "reference/families/elementwise.h"

#include <tgmath.h>

/* Landmarks are taken with both signs. Those that come in threes are for f16, f32 and f64. */

/* Where the result overflows, turns subnormal and vanishes, and the first step of a reduction. */
static const double exp2_marks[] = {16, 128, 1024, 14, 126, 1022, 25, 150, 1075, 0.5, 0};
static const double exp10_marks[] = {4.816479930623699,
                                     38.53183944498959,
                                     308.25471555991675,
                                     4.214419939295737,
                                     37.92977945366163,
                                     307.6526555685888,
                                     7.525749891599529,
                                     45.15449934959718,
                                     323.60724533877976,
                                     0.1505149978319906,
                                     0};
/* Where it overflows, reaches -1 and stops being x, and the first steps of a reduction by ln 2. */
static const double expm1_marks[] = {11.089866488461016,
                                     88.72283905206835,
                                     709.782712893384,
                                     8.317766166719343,
                                     17.328679513998633,
                                     37.42994775023705,
                                     0x1p-11,
                                     0x1p-24,
                                     0x1p-53,
                                     M_LN2 / 2,
                                     M_LN2,
                                     0};
/* The zero, the usual ends of the reduced interval, and exact results. */
static const double log_marks[] = {1,   M_SQRT1_2, M_SQRT2, 2.0 / 3, 4.0 / 3, 0.75,
                                   1.5, 2,         M_E,     10,      1000,    0};
/* The pole, the ends of the reduced interval, and where 1 + x loses x or 1. */
static const double log1p_marks[] = {1,       1 - M_SQRT1_2, M_SQRT2 - 1, 0.5,    0x1p-11, 0x1p-24,
                                     0x1p-53, 0x1p11,        0x1p24,      0x1p53, 0};
/* Multiples of pi / 4, sizes at which short reductions give out, and the f32 and f64 values that
 * lie nearest to a multiple of pi / 2. */
static const double circular_marks[] = {M_PI_4,
                                        M_PI_2,
                                        3 * M_PI_4,
                                        M_PI,
                                        3 * M_PI_2,
                                        2 * M_PI,
                                        100 * M_PI,
                                        355,
                                        8192,
                                        0x1p20 * M_PI_2,
                                        0x1p31 * M_PI_2,
                                        0x1p63,
                                        16367173 * 0x1p72,
                                        6381956970095103 * 0x1p797,
                                        0};
/* The end of the domain, and where the usual identities take over. */
static const double arc_marks[] = {1, 0.5, M_SQRT1_2, 0.975, 0x1p-12, 0x1p-27, 0};
static const double atan_marks[] = {1, M_SQRT2 - 1, M_SQRT2 + 1, 0.4375, 2.4375, 0x1p24, 0x1p53, 0};
/* Where e^x overflows, where the result does, and where e^-x stops counting. */
static const double hyperbolic_marks[] = {11.089866488461016,
                                          88.72283905206835,
                                          709.782712893384,
                                          11.783013669020962,
                                          89.41598623262829,
                                          710.4758600739439,
                                          4.505456673639644,
                                          9.010913347279288,
                                          19.061547465398498,
                                          M_LN2 / 2,
                                          1,
                                          0};
/* Where it reaches 1 and e^2x overflows, and where a polynomial usually ends. */
static const double tanh_marks[] = {4.505456673639644,
                                    9.010913347279288,
                                    19.061547465398498,
                                    5.544933244230508,
                                    44.361419526034176,
                                    354.891356446692,
                                    0.5493061443340549,
                                    0.625,
                                    0x1p-12,
                                    0};
/* Where x^2 overflows, and where it swamps 1 or is lost beside it. */
static const double area_marks[] = {0x1p8,   0x1p64,  0x1p512, 0x1p12, 0x1p27,
                                    0x1p-12, 0x1p-27, 1,       2,      0};
/* Exact roots, and the ends of the reduced interval. */
static const double root_marks[] = {1, 2, 4, 8, 9, 27, 0.25, 0.125, 0};
/* Where it reaches 1, where erfc turns subnormal and vanishes, and the usual seams. */
static const double erf_marks[] = {2.5936, 3.9192, 5.9216,  2.8349, 9.1945,   26.543, 3.9192,
                                   10.054, 27.226, 0.84375, 1.25,   1 / 0.35, 0};
/* Zeros, poles and the minimum, where gamma overflows, and where the result does. */
static const double lgamma_marks[] = {1,
                                      2,
                                      2.4570247382208006,
                                      2.7476826467274127,
                                      3.14358088834998,
                                      3.955294284858598,
                                      3,
                                      0.5,
                                      1.4616321449683622,
                                      9.2255,
                                      35.040,
                                      171.62,
                                      8177,
                                      4.0850e36,
                                      2.5600e305,
                                      0};
/* Where the result overflows and turns subnormal. */
static const double reciprocal_marks[] = {0x1p-16, 0x1p-128, 0x1p-1024, 0x1p14,
                                          0x1p126, 0x1p1022, 1,         0};

/* <tgmath.h> has no exp10. */
#define EXP10(x) _Generic((x), long double : exp10l, default : exp10)(x)

#define ELEMENTARY(op, expression, text, marks, checked_by)                                  \
    KERF_FUNCTION_OP(op, expression, .formula = "output = " text, .authority = (checked_by), \
                     .landmarks = (marks), KERF_FUNCTION_FIELDS)

/* A basic operation of IEEE 754. A kernel may approximate it, but a result of 0 is exact. */
#define BASIC(op, expression, text, marks)                                                    \
    static kerf_real op##_rule(const kerf_reference *reference, long double x)                \
    {                                                                                         \
        const long double value = (expression);                                               \
        return value == 0 ? kerf_exact(value) : kerf_function(&reference->arithmetic, value); \
    }                                                                                         \
    KERF_UNARY_SLICE(op, expression, kerf_slice_function(&reference->arithmetic, slice))      \
    KERF_UNARY_OP(op, op##_rule, .slice = op##_slice, .formula = "output = " text,            \
                  .authority = "MPFR, ONNX", .landmarks = (marks), .signed_zeros = true,      \
                  KERF_FUNCTION_FIELDS)

BASIC(sqrt, sqrt(x), "sqrt(input)", root_marks);
BASIC(reciprocal, 1 / x, "1 / input", reciprocal_marks);
ELEMENTARY(cbrt, cbrt(x), "the real cube root of input", root_marks, "MPFR");
ELEMENTARY(exp2, exp2(x), "2^input", exp2_marks, "MPFR");
ELEMENTARY(exp10, EXP10(x), "10^input", exp10_marks, "MPFR");
ELEMENTARY(expm1, expm1(x), "e^input - 1", expm1_marks, "MPFR");
ELEMENTARY(log, log(x), "ln(input)", log_marks, "MPFR, ONNX");
ELEMENTARY(log2, log2(x), "ln(input) / ln(2)", log_marks, "MPFR");
ELEMENTARY(log10, log10(x), "ln(input) / ln(10)", log_marks, "MPFR");
ELEMENTARY(log1p, log1p(x), "ln(1 + input)", log1p_marks, "MPFR");
ELEMENTARY(sin, sin(x), "sin(input)", circular_marks, "MPFR, ONNX");
ELEMENTARY(cos, cos(x), "cos(input)", circular_marks, "MPFR, ONNX");
ELEMENTARY(tan, tan(x), "tan(input)", circular_marks, "MPFR, ONNX");
ELEMENTARY(asin, asin(x), "asin(input)", arc_marks, "MPFR, ONNX");
ELEMENTARY(acos, acos(x), "acos(input)", arc_marks, "MPFR, ONNX");
ELEMENTARY(atan, atan(x), "atan(input)", atan_marks, "MPFR, ONNX");
ELEMENTARY(sinh, sinh(x), "sinh(input)", hyperbolic_marks, "MPFR, ONNX");
ELEMENTARY(cosh, cosh(x), "cosh(input)", hyperbolic_marks, "MPFR, ONNX");
ELEMENTARY(tanh, tanh(x), "tanh(input)", tanh_marks, "MPFR, ONNX");
ELEMENTARY(asinh, asinh(x), "asinh(input)", area_marks, "MPFR, ONNX");
ELEMENTARY(acosh, acosh(x), "acosh(input)", area_marks, "MPFR, ONNX");
ELEMENTARY(atanh, atanh(x), "atanh(input)", arc_marks, "MPFR, ONNX");
ELEMENTARY(erf, erf(x), "erf(input)", erf_marks, "MPFR, ONNX");
ELEMENTARY(erfc, erfc(x), "1 - erf(input)", erf_marks, "MPFR");

/* One function, or a root and then a division. */
static kerf_real rsqrt_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    return kerf_either(kerf_function(arithmetic, 1 / sqrtl(x)),
                       kerf_div(arithmetic, kerf_exact(1), kerf_sqrt(arithmetic, kerf_exact(x))));
}

KERF_UNARY_OP(rsqrt, rsqrt_rule, .formula = "output = 1 / sqrt(input)",
              .authority = "MPFR, PyTorch", .landmarks = root_marks, KERF_FUNCTION_FIELDS);

/* lgammal would write the global signgam. */
static long double log_gamma(long double x)
{
    int sign;
    return lgammal_r(x, &sign);
}

/* Below zero, lgamma(x) = ln(pi / |x sin(pi x)|) - lgamma(-x), and the terms cancel near its zeros.
 */
static kerf_real lgamma_rule(const kerf_reference *reference, long double x)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    kerf_real result = kerf_function(arithmetic, log_gamma(x));
    if (x >= 0 || !isfinite(result.value))
        return result;
    const kerf_real mirrored = kerf_function(arithmetic, log_gamma(-x));
    kerf_real logarithm = kerf_function(arithmetic, result.value + mirrored.value);
    /* The relative error of its argument: a sine, pi twice, two products and a quotient. */
    logarithm.error += 2 * arithmetic->contract.ulps * arithmetic->unit + kerf_gamma(arithmetic, 5);
    return kerf_either(result, kerf_add(arithmetic, logarithm, kerf_negated(mirrored)));
}

KERF_UNARY_OP(lgamma, lgamma_rule, .formula = "output = ln|gamma(input)|", .authority = "MPFR",
              .landmarks = lgamma_marks, KERF_FUNCTION_FIELDS);
