#include "targets/sleef/functions.h"

#include <float.h>
#include <math.h>

/* lgammal would write the global signgam. */
static long double log_gamma(long double a)
{
    int sign;
    return lgammal_r(a, &sign);
}

/* Accurate where it is needed, at arguments so small that the result may be subnormal. */
static long double sine_of_pi_times(long double a)
{
    return sinl(M_PIl * a);
}

/* clang-format off */
#define U10 "u10", {1, 1}
#define U35 "u35", {3.5, 3.5}
#define U05 "u05", {0.5001, 0.5001}
#define U3500 "u3500", {350, 350}
#define EXACT "", {0.5, 0.5}
#define BOTH(op, ...) {#op, #op, U10, __VA_ARGS__}, {#op, #op, U35, __VA_ARGS__}
#define INFINITE_PAST(function, f32, f64) SLEEF_UNARY, function, {{SLEEF_EARLY_INFINITY, {f32, f64}}}
#define WITHIN(function, f32, f64) SLEEF_UNARY, function, {{SLEEF_ABSOLUTE_ERROR, {f32, f64}}}
#define PI_RANGE {SLEEF_LARGE_ARGUMENT, {1e7, 1e9}}
#define SINPI(stem, form) {"sinpi", stem, "u05", {0.506, 0.506}, form, sine_of_pi_times, \
                           {PI_RANGE, {SLEEF_ABSOLUTE_ERROR, {FLT_MIN, DBL_MIN}}}}
#define COSPI(stem, form) {"cospi", stem, "u05", {0.506, 0.506}, form, .excuses = {PI_RANGE}}

const sleef_function sleef_functions[] = {
    BOTH(sin, SLEEF_UNARY), BOTH(cos, SLEEF_UNARY), BOTH(tan, SLEEF_UNARY),
    {"sin", "sincos", U10, SLEEF_FIRST_OF_PAIR}, {"cos", "sincos", U10, SLEEF_SECOND_OF_PAIR},
    {"sin", "sincos", U35, SLEEF_FIRST_OF_PAIR}, {"cos", "sincos", U35, SLEEF_SECOND_OF_PAIR},
    {"sin", "fastsin", U3500, WITHIN(sinl, 2e-6, 0)},
    {"cos", "fastcos", U3500, WITHIN(cosl, 2e-6, 0)},
    BOTH(asin, SLEEF_UNARY), BOTH(acos, SLEEF_UNARY), BOTH(atan, SLEEF_UNARY),
    BOTH(atan2, SLEEF_BINARY),

    {"exp", "exp", U10}, {"expm1", "expm1", U10}, BOTH(exp2, SLEEF_UNARY),
    {"exp10", "exp10", "u10", {1.09, 1.09}}, {"exp10", "exp10", U35},
    BOTH(log, SLEEF_UNARY), BOTH(log2, SLEEF_UNARY), {"log10", "log10", U10}, {"log1p", "log1p", U10},
    {"pow", "pow", U10, SLEEF_BINARY},
    {"pow", "fastpow", U3500, SLEEF_BINARY, .excuses = {{SLEEF_NOT_FINITE}}},
    {"sqrt", "sqrt", "", {0.5001, 0.5001}}, {"sqrt", "sqrt", U05}, {"sqrt", "sqrt", U35},
    BOTH(cbrt, SLEEF_UNARY),
    {"hypot", "hypot", U05, SLEEF_BINARY}, {"hypot", "hypot", U35, SLEEF_BINARY},

    {"sinh", "sinh", U10, INFINITE_PAST(sinhl, 88.5, 709)},
    {"sinh", "sinh", U35, INFINITE_PAST(sinhl, 88, 709)},
    {"cosh", "cosh", U10, INFINITE_PAST(coshl, 88.5, 709)},
    {"cosh", "cosh", U35, INFINITE_PAST(coshl, 88, 709)},
    {"tanh", "tanh", "u10", {1.0001, 1}}, {"tanh", "tanh", U35},
    {"asinh", "asinh", "u10", {1.001, 1}, INFINITE_PAST(asinhl, 1.84e19, 1.34e154)},
    {"acosh", "acosh", "u10", {1.001, 1}, INFINITE_PAST(acoshl, 1.84e19, 1.34e154)},
    {"atanh", "atanh", "u10", {1.0001, 1}},

    {"erf", "erf", U10},
    {"erfc", "erfc", "u15", {1.5, 1.5}, WITHIN(erfcl, FLT_MIN, DBL_MIN)},
    {"lgamma", "lgamma", U10, SLEEF_UNARY, log_gamma,
     {{SLEEF_EARLY_INFINITY, {4e36, 2e305}}, {SLEEF_ERROR_BELOW_0, {1e-8, 1e-15}}}},

    {"floor", "floor", EXACT}, {"ceil", "ceil", EXACT}, {"trunc", "trunc", EXACT},
    {"round", "rint", EXACT}, {"abs", "fabs", EXACT}, {"copysign", "copysign", EXACT, SLEEF_BINARY},
    {"maximum", "fmax", EXACT, SLEEF_BINARY, .drops_nan = true},
    {"minimum", "fmin", EXACT, SLEEF_BINARY, .drops_nan = true},
    {"fmod", "fmod", EXACT, SLEEF_BINARY, .excuses = {{SLEEF_LARGE_QUOTIENT, {1e38, 1e300}}}},

    SINPI("sinpi", SLEEF_UNARY), SINPI("sincospi", SLEEF_FIRST_OF_PAIR),
    COSPI("cospi", SLEEF_UNARY), COSPI("sincospi", SLEEF_SECOND_OF_PAIR),
    {"sinpi", "sincospi", U35, SLEEF_FIRST_OF_PAIR, .excuses = {PI_RANGE}},
    {"cospi", "sincospi", U35, SLEEF_SECOND_OF_PAIR, .excuses = {PI_RANGE}},
    {"tgamma", "tgamma", U10},
    {"round_away", "round", EXACT}, {"frac", "modf", EXACT, SLEEF_FIRST_OF_PAIR},
    {"nextafter", "nextafter", EXACT, SLEEF_BINARY},
    {"fmax", "fmax", EXACT, SLEEF_BINARY, .named_by_op = true},
    {"fmin", "fmin", EXACT, SLEEF_BINARY, .named_by_op = true},
    {0},
};
/* clang-format on */

/* If it were inlined, clang would move powl ahead of all tests, for each result of each function.
 */
__attribute__((noinline)) static bool has_finite_power(kerf_dtype dtype, double a, double b)
{
    return isfinite(kerf_round(dtype, powl(a, b)));
}

static bool allows(const sleef_function *function, const sleef_excuse *excuse, kerf_dtype dtype,
                   double a, double b, double got)
{
    const double limit = excuse->limit[dtype == KERF_F64];
    if (excuse->kind == SLEEF_LARGE_QUOTIENT)
        return isfinite(a) && b != 0 && fabsl((long double)a / b) >= limit;
    if (excuse->kind == SLEEF_LARGE_ARGUMENT)
        return isfinite(a) && fabs(a) > limit && fabs(got) <= 1;
    if (excuse->kind == SLEEF_NOT_FINITE)
        return !isfinite(a) || !isfinite(b) || !has_finite_power(dtype, a, b);
    const bool applies = excuse->kind == SLEEF_EARLY_INFINITY
                             ? fabs(a) > limit && isinf(got)
                             : excuse->kind == SLEEF_ABSOLUTE_ERROR || a < 0;
    if (!applies)
        return false;
    /* A result that is within its ULPs needs no excuse, and its case is judged. */
    const long double truth = function->truth(a);
    if (excuse->kind == SLEEF_EARLY_INFINITY)
        return isfinite(kerf_round(dtype, truth)) && (got < 0) == (truth < 0);
    const long double error = fabsl(got - truth);
    return error <= limit && error > function->ulps[dtype == KERF_F64] * kerf_ulp(dtype, truth);
}

bool sleef_is_excused(const sleef_function *function, kerf_dtype dtype, double a, double b,
                      double got)
{
    for (size_t i = 0; i < KERF_COUNT_OF(function->excuses); i++)
        if (function->excuses[i].kind && allows(function, &function->excuses[i], dtype, a, b, got))
            return true;
    return false;
}
