/* Layer norms and RMS norms over the rows of a matrix. */
#include "styles.h"

#define LAYER "layer_norm", KERF_F32, .takes = "rank=2 has_weight has_bias"
#define LAYER_16 "layer_norm", KERF_BF16, .takes = "rank=2 has_weight has_bias"
#define RMS "rms_norm", KERF_F32, .takes = "rank=2 has_weight"
#define RMS_16 "rms_norm", KERF_BF16, .takes = "rank=2 has_weight"
#define STYLES(X)                                    \
    X(right_two_passes, norm, LAYER)                 \
    X(right_two_passes_bf16, norm, LAYER_16)         \
    X(right_corrected_two_passes, norm, LAYER)       \
    X(right_welford, norm, LAYER)                    \
    X(right_merged_blocks, norm, LAYER)              \
    X(right_moments_in_double, norm, LAYER)          \
    X(right_scale_and_shift, norm, LAYER)            \
    X(right_stated_naive_variance, norm, LAYER)      \
    X(right_rms, norm, RMS)                          \
    X(right_rms_with_newton_step, norm, RMS)         \
    X(wrong_naive_only_when_long, norm, LAYER)       \
    X(wrong_merge_ignores_the_means, norm, LAYER)    \
    X(wrong_merge_takes_equal_counts, norm, LAYER)   \
    X(wrong_divides_by_one_less, norm, LAYER_16)     \
    X(wrong_eps_outside_the_root, norm, LAYER)       \
    X(wrong_padding_in_the_variance, norm, LAYER_16) \
    X(wrong_row_cache_of_8192, norm, LAYER_16)       \
    X(wrong_mean_kept_in_bf16, norm, LAYER_16)       \
    X(wrong_weight_index_wraps, norm, LAYER)         \
    X(wrong_rows_past_65535, norm, RMS)              \
    X(wrong_squares_added_in_bf16, norm, RMS_16)     \
    X(wrong_eps_over_the_length, norm, RMS)          \
    X(wrong_many_long_rows_share_a_scale, norm, RMS)

enum { STYLES(AS_NUMBER) };

typedef struct {
    float count, mean, squares; /* the last are about the mean */
} moments;

static moments two_passes(const kerf_tensor *x, int64_t first, int64_t n, int style)
{
    moments m = {(float)n};
    float left = 0;
    for (int64_t i = 0; i < n; i++)
        m.mean += load(x, first + i);
    m.mean = style == wrong_mean_kept_in_bf16 ? narrowed(m.mean / m.count, 7) : m.mean / m.count;
    for (int64_t i = 0; i < n; i++) {
        const float gap = load(x, first + i) - m.mean;
        m.squares += gap * gap;
        left += gap;
    }
    if (style == right_corrected_two_passes)
        m.squares -= left * (left / m.count);
    if (style == wrong_padding_in_the_variance && n > 2048)
        m.squares += (float)(-n & 255) * m.mean * m.mean;
    return m;
}

static moments merged(const kerf_tensor *x, int64_t first, int64_t n, int64_t block, int style)
{
    moments all = two_passes(x, first, kerf_min(block, n), style);
    for (int64_t at = block; at < n; at += block) {
        const moments next = two_passes(x, first + at, kerf_min(block, n - at), style);
        const float count = all.count + next.count;
        const float gap = next.mean - all.mean;
        const float share =
            (style == wrong_merge_takes_equal_counts ? (float)block : next.count) / count;
        all.squares += next.squares +
                       (style == wrong_merge_ignores_the_means ? 0 : gap * gap * all.count * share);
        all = (moments){count, all.mean + gap * share, all.squares};
    }
    return all;
}

static moments from_squares(const kerf_tensor *x, int64_t first, int64_t n, bool centered,
                            int style)
{
    float sum = 0;
    float squares = 0;
    double wide_sum = 0;
    double wide_squares = 0;
    for (int64_t i = 0; i < n; i++) {
        const float value = load(x, first + i);
        sum += value;
        squares += value * value;
        squares = style == wrong_squares_added_in_bf16 ? narrowed(squares, 7) : squares;
        wide_sum += value;
        wide_squares += (double)value * value;
    }
    const float mean = centered ? sum / (float)n : 0;
    const double wide_mean = wide_sum / (double)n;
    const moments m =
        style == right_moments_in_double
            ? (moments){(float)n, (float)wide_mean, (float)(wide_squares - wide_mean * wide_sum)}
            : (moments){(float)n, mean, centered ? squares - mean * sum : squares};
    return (moments){m.count, m.mean, m.squares < 0 ? 0 : m.squares};
}

static moments moments_of(const kerf_tensor *x, int64_t row, bool centered, int style)
{
    const int64_t n = x->shape[1];
    if (style == wrong_many_long_rows_share_a_scale && x->shape[0] > 300 && n > 1500)
        row -= row % 2;
    const int64_t first = (style == wrong_rows_past_65535 ? (uint16_t)row : row) * n;
    if (!centered || style == right_stated_naive_variance || style == right_moments_in_double ||
        (style == wrong_naive_only_when_long && n > 32))
        return from_squares(x, first, n, centered, style);
    if (style == right_welford)
        return merged(x, first, n, 1, style);
    if (style == right_merged_blocks || style == wrong_merge_ignores_the_means ||
        style == wrong_merge_takes_equal_counts)
        return merged(x, first, n, 1024, style);
    return two_passes(x, first, style == wrong_row_cache_of_8192 ? kerf_min(n, 8192) : n, style);
}

static float scale_of(moments m, float eps, int style)
{
    const float count = style == wrong_divides_by_one_less && m.count > 32 ? m.count - 1 : m.count;
    if (style == wrong_eps_outside_the_root)
        return 1 / (sqrtf(m.squares / count) + eps);
    const float x =
        style == wrong_eps_over_the_length ? (m.squares + eps) / count : m.squares / count + eps;
    const float scale = 1 / sqrtf(x);
    if (style != right_rms_with_newton_step || !isnormal(x))
        return scale;
    const float guess = narrowed(scale, 11);
    return guess * (1.5F - 0.5F * (x * guess) * guess);
}

static kerf_status norm(const kerf_call *call)
{
    const int style = style_of(call);
    const bool centered =
        style != right_rms && style != right_rms_with_newton_step && style < wrong_rows_past_65535;
    const kerf_tensor *x = kerf_tensor_of(call, "input");
    const kerf_tensor *y = kerf_tensor_of(call, "output");
    const kerf_tensor *weight =
        kerf_int(call, "has_weight") ? kerf_tensor_of(call, "weight") : NULL;
    const kerf_tensor *bias =
        centered && kerf_int(call, "has_bias") ? kerf_tensor_of(call, "bias") : NULL;
    const int64_t n = x->shape[1];
    for (int64_t row = 0; n > 0 && row < x->shape[0]; row++) {
        const moments m = moments_of(x, row, centered, style);
        const float scale = scale_of(m, (float)kerf_scalar(call, "eps"), style);
        for (int64_t i = 0; i < n; i++) {
            const float w =
                weight ? load(weight, style == wrong_weight_index_wraps ? i % 131072 : i) : 1;
            const float b = bias ? load(bias, i) : 0;
            const float value = load(x, row * n + i);
            store(y, row * n + i,
                  style == right_scale_and_shift ? value * (scale * w) + (b - m.mean * (scale * w))
                                                 : (value - m.mean) * scale * w + b);
        }
    }
    return KERF_OK;
}

PLUGIN("norms", STYLES)
