/* Functions of one argument: approximations, and bit tricks for the exact ones. */
#include "styles.h"

#define F32 KERF_F32, .takes = "rank=1"
#define STYLES(X)                                                                          \
    X(right_polynomial_exp, apply, "exp", F32)                                             \
    X(right_exp_without_special_cases, apply, "exp", F32)                                  \
    X(right_log_of_positive_normals, apply, "log", F32)                                    \
    X(right_gelu_by_polynomial_erf, apply, "gelu", F32)                                    \
    X(right_tanh_from_exp, apply, "tanh", F32)                                             \
    X(right_sigmoid_from_tanh, apply, "sigmoid", F32)                                      \
    X(right_rsqrt_estimate, apply, "rsqrt", F32)                                           \
    X(right_reciprocal_with_newton_step, apply, "reciprocal", F32)                         \
    X(right_sin_with_short_reduction, apply, "sin", F32)                                   \
    X(right_negation_by_subtraction, apply, "neg", F32)                                    \
    X(right_rounding_by_addition, apply, "round", F32)                                     \
    X(right_flushing_square, apply, "square", F32)                                         \
    X(wrong_abs_keeps_minus_zero, apply, "abs", F32)                                       \
    X(wrong_ceil_loses_its_sign, apply, "ceil", F32)                                       \
    X(wrong_trunc_through_int32, apply, "trunc", F32)                                      \
    X(wrong_expm1_by_subtraction, apply, "expm1", F32, .contract = {.ulps = 4})            \
    X(wrong_log1p_by_addition, apply, "log1p", F32, .contract = {.relative_error = 1e-4})  \
    X(wrong_softplus_by_log, apply, "softplus", F32, .contract = {.ulps = 4})              \
    X(wrong_silu_cut_off_early, apply, "silu", F32, .contract = {.absolute_error = 1e-5})  \
    X(wrong_gelu_coefficient, apply, "gelu", F32,                                          \
      .contract = {.absolute_error = 2e-6, .relative_error = 1e-6, .finite_inputs = true}) \
    X(wrong_exp_at_the_end_of_its_domain, apply, "exp", F32,                               \
      .contract = {.ulps = 4, .input_min = -87, .input_max = 88.7})                        \
    X(wrong_block_of_2_to_the_18, apply, "square", F32)
enum { STYLES(AS_NUMBER) };

/* exp(x) = 2^n exp(r). With `by_bits`, n goes straight into the exponent's field. */
static float polynomial_exp(float x, bool by_bits)
{
    const float n = rintf(x * 1.442695041F);
    const float r = fmaf(n, 2.12194440e-4F, fmaf(n, -0.693359375F, x));
    float sum = 1;
    for (int degree = 6; degree > 0; degree--)
        sum = fmaf(sum, r / (float)degree, 1);
    const int whole = (int)fminf(fmaxf(n, -200), 200);
    return by_bits ? sum * from_bits((uint32_t)(whole + 127) << 23) : ldexpf(sum, whole);
}

/* Formula 7.1.26 of Abramowitz and Stegun, which is good to 1.5e-7. */
static float polynomial_gelu(float x, float last)
{
    const float z = fabsf(x) * 0.70710678F;
    const float t = 1 / (1 + 0.3275911F * z);
    const float tail =
        t *
        (0.254829592F + t * (-0.284496736F + t * (1.421413741F + t * (-1.453152027F + t * last)))) *
        expf(-z * z);
    return x * (x < 0 ? tail / 2 : 1 - tail / 2);
}

static float short_log(float x)
{
    const uint32_t shifted = bits_of(x) - bits_of(0.70710678F);
    const float m = from_bits((shifted & 0x7fffff) + bits_of(0.70710678F));
    return (float)((int32_t)shifted >> 23) * 0.693147181F + logf(m);
}

static float right_value(float x, int style)
{
    const float guess = narrowed(1 / x, 11);
    const float turns = rintf(x * 0.159154943F);
    switch (style) {
    case right_polynomial_exp:
        return isnan(x) ? x : x > 89 ? INFINITY : x < -104 ? 0 : polynomial_exp(x, false);
    case right_exp_without_special_cases:
        return polynomial_exp(x, true);
    case right_log_of_positive_normals:
        return short_log(x);
    case right_gelu_by_polynomial_erf:
        return polynomial_gelu(x, 1.061405429F);
    case right_tanh_from_exp:
        return 1 - 2 / (expf(2 * x) + 1);
    case right_sigmoid_from_tanh:
        return 0.5F + 0.5F * tanhf(x / 2);
    case right_rsqrt_estimate:
        return narrowed(1 / sqrtf(x), 11);
    case right_reciprocal_with_newton_step:
        return isnormal(guess) ? guess * (2 - x * guess) : 1 / x;
    case right_sin_with_short_reduction:
        return sinf(fmaf(turns, 1.74845553e-7F, fmaf(turns, -6.28318548F, x)));
    case right_negation_by_subtraction:
        return 0 - x;
    case right_rounding_by_addition:
        return fabsf(x) < 0x1p23F ? x + copysignf(0x1p23F, x) - copysignf(0x1p23F, x) : x;
    default:
        return fpclassify(x * x) == FP_SUBNORMAL ? 0 : x * x;
    }
}

static float wrong_value(float x, int style)
{
    switch (style) {
    case wrong_abs_keeps_minus_zero:
        return x < 0 ? -x : x;
    case wrong_ceil_loses_its_sign:
        return x == 0 ? x : ceilf(x) + 0.0F;
    case wrong_trunc_through_int32:
        return fabsf(x) < 0x1p32F ? copysignf((float)(int32_t)(int64_t)x, x) : x;
    case wrong_expm1_by_subtraction:
        return expf(x) - 1;
    case wrong_log1p_by_addition:
        return logf(1 + x);
    case wrong_softplus_by_log:
        return x > 20 ? x : logf(1 + expf(x));
    case wrong_silu_cut_off_early:
        return x < -12 && isfinite(x) ? 0 : x / (1 + expf(-x));
    case wrong_gelu_coefficient:
        return polynomial_gelu(x, 1.061045429F);
    case wrong_exp_at_the_end_of_its_domain:
        return polynomial_exp(x, true);
    default:
        return x * x;
    }
}

static kerf_status apply(const kerf_call *call)
{
    const int style = style_of(call);
    const float *x = kerf_data(call, "input");
    float *y = kerf_data(call, "output");
    const int64_t n = kerf_ints(call, "shape")[0];
    for (int64_t i = 0; i < n; i++)
        y[i] = (style < wrong_abs_keeps_minus_zero ? right_value : wrong_value)(
            x[style == wrong_block_of_2_to_the_18 ? i % (1 << 18) : i], style);
    return KERF_OK;
}

PLUGIN("functions", STYLES)
