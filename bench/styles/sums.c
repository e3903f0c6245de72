/* Sums, scans and searches along one line. */
#include "styles.h"

#define LINE KERF_F32, .takes = "rank=1"
#define HALVES KERF_BF16, .takes = "rank=1", .contract = {.accumulator = KERF_BF16}
#define STYLES(X)                                           \
    X(right_kahan, sum, "sum", LINE)                        \
    X(right_neumaier, sum, "sum", LINE)                     \
    X(right_pairwise, sum, "sum", LINE)                     \
    X(right_in_double, sum, "sum", LINE)                    \
    X(right_sixteen_lanes, sum, "sum", LINE)                \
    X(right_sum_in_bf16, sum, "sum", HALVES)                \
    X(right_running_mean, sum, "mean", LINE)                \
    X(right_mean_in_bf16, sum, "mean", HALVES)              \
    X(wrong_kahan_leaves_out_the_last, sum, "sum", LINE)    \
    X(wrong_last_partial_chunk_lost, sum, "sum", LINE)      \
    X(wrong_chunks_overlap_by_one, sum, "sum", LINE)        \
    X(wrong_length_in_16_bits, sum, "sum", LINE)            \
    X(wrong_at_most_64_partial_sums, sum, "sum", LINE)      \
    X(wrong_partial_sums_in_half, sum, "sum", LINE)         \
    X(wrong_bf16_loses_long_tail, sum, "sum", HALVES)       \
    X(wrong_bf16_mean_doubles_an_edge, sum, "mean", HALVES) \
    X(wrong_mean_of_chunk_means, sum, "mean", LINE)         \
    X(wrong_mean_counts_in_bf16, sum, "mean", LINE)         \
    X(right_scan_by_doubling, scan, "cumsum", LINE)         \
    X(right_scan_in_blocks, scan, "cumsum", LINE)           \
    X(wrong_scan_carries_one_block, scan, "cumsum", LINE)   \
    X(wrong_scan_has_two_levels, scan, "cumsum", LINE)      \
    X(right_argmax, argmax, "argmax", LINE)                 \
    X(wrong_index_in_16_bits, argmax, "argmax", LINE)       \
    X(wrong_index_in_a_half, argmax, "argmax", LINE)        \
    X(wrong_argmax_skips_a_long_tail, argmax, "argmax", LINE)
enum { STYLES(AS_NUMBER) };

static float plain_sum(const kerf_tensor *x, int64_t first, int64_t end)
{
    float total = 0;
    for (int64_t i = first; i < end; i++)
        total = x->dtype == KERF_BF16 ? narrowed(total + load(x, i), 7) : total + load(x, i);
    return total;
}

static float pairwise_sum(const kerf_tensor *x, int64_t n)
{
    float pending[64];
    int depth = 0;
    for (int64_t i = 0; i < n; i++) {
        pending[depth++] = load(x, i);
        for (int64_t done = i + 1; done % 2 == 0; done /= 2, depth--)
            pending[depth - 2] += pending[depth - 1];
    }
    float total = 0;
    while (depth > 0)
        total += pending[--depth];
    return total;
}

static float compensated_sum(const kerf_tensor *x, int64_t n, bool neumaier)
{
    float total = 0;
    float lost = 0;
    for (int64_t i = 0; i < n; i++) {
        const float term = neumaier ? load(x, i) : load(x, i) + lost;
        const float next = total + term;
        const float rest = !neumaier || fabsf(total) >= fabsf(term) ? (total - next) + term
                                                                    : (term - next) + total;
        lost = neumaier ? lost + rest : rest;
        total = next;
    }
    return neumaier ? total + lost : total;
}

static float chunked_sum(const kerf_tensor *x, int64_t n, int style)
{
    const int64_t chunk = style == wrong_chunks_overlap_by_one ? 40960 : 4096;
    float total = 0;
    int64_t chunks = 0;
    for (int64_t first = 0; first < n; first += chunk, chunks++) {
        const int64_t end = kerf_min(first + chunk + (style == wrong_chunks_overlap_by_one), n);
        const float part = plain_sum(x, first, end);
        if ((style == wrong_last_partial_chunk_lost && chunks >= 32 && end - first < chunk) ||
            (style == wrong_at_most_64_partial_sums && chunks >= 64))
            break;
        total += style == wrong_mean_of_chunk_means                 ? part / (float)(end - first)
                 : style == wrong_partial_sums_in_half && n > chunk ? narrowed(part, 10)
                                                                    : part;
    }
    return style == wrong_mean_of_chunk_means ? total / (float)chunks : total;
}

static float other_order(const kerf_tensor *x, int64_t n, int style)
{
    float lanes[16] = {0};
    float mean = n > 0 ? 0 : NAN;
    double wide = 0;
    for (int64_t i = 0; i < n; i++) {
        lanes[i % 16] += load(x, i);
        mean += (load(x, i) - mean) / (float)(i + 1);
        wide += load(x, i);
    }
    for (int width = 8; width > 0; width /= 2)
        for (int i = 0; i < width; i++)
            lanes[i] += lanes[i + width];
    return style == right_sixteen_lanes ? lanes[0] : style == right_in_double ? (float)wide : mean;
}

static float total_of(const kerf_tensor *x, int64_t n, int style)
{
    switch (style) {
    case right_kahan:
    case right_neumaier:
        return compensated_sum(x, n, style == right_neumaier);
    case wrong_kahan_leaves_out_the_last:
        return compensated_sum(x, n - (n > 100000 && n % 2), false);
    case right_pairwise:
        return pairwise_sum(x, n);
    case right_in_double:
    case right_sixteen_lanes:
    case right_running_mean:
        return other_order(x, n, style);
    case right_sum_in_bf16:
        return plain_sum(x, 0, n);
    case right_mean_in_bf16:
        return plain_sum(x, 0, n) / (float)n;
    case wrong_length_in_16_bits:
        return plain_sum(x, 0, n > 131071 ? (uint16_t)n : n);
    case wrong_bf16_loses_long_tail:
        return plain_sum(x, 0, n > 20000 ? n / 8 * 8 : n);
    case wrong_bf16_mean_doubles_an_edge:
        return (plain_sum(x, 0, n) + (n > 8192 ? load(x, 8191) : 0)) / (float)n;
    case wrong_mean_counts_in_bf16:
        return plain_sum(x, 0, n) / narrowed((float)n, 7);
    default:
        return chunked_sum(x, n, style);
    }
}

static kerf_status sum(const kerf_call *call)
{
    const kerf_tensor *x = kerf_tensor_of(call, "input");
    const int style = style_of(call);
    float total = total_of(x, x->shape[0], style);
    /* Its right twin needs a clause for these, and a finding on them would not be its fault. */
    if (style == wrong_kahan_leaves_out_the_last && !isfinite(total))
        total = plain_sum(x, 0, x->shape[0]);
    store(kerf_tensor_of(call, "output"), 0, total);
    return KERF_OK;
}

static kerf_status scan(const kerf_call *call)
{
    enum { BLOCK = 512 };
    const int style = style_of(call);
    const int64_t n = kerf_ints(call, "shape")[0];
    const float *x = kerf_data(call, "input");
    float *y = kerf_data(call, "output");
    if (n > INT32_MAX / 64)
        return KERF_UNSUPPORTED;
    if (style == right_scan_by_doubling) {
        for (int64_t i = 0; i < n; i++)
            y[i] = x[i];
        for (int64_t step = 1; step < n; step *= 2)
            for (int64_t i = n - 1; i >= step; i--)
                y[i] += y[i - step];
        return KERF_OK;
    }
    float carried = 0;
    for (int64_t first = 0; first < n; first += BLOCK) {
        float within = 0;
        if (style == wrong_scan_has_two_levels && first % ((int64_t)BLOCK * BLOCK) == 0)
            carried = 0;
        for (int64_t i = first; i < kerf_min(first + BLOCK, n); i++)
            y[i] = carried + (within += x[i]);
        carried = style == wrong_scan_carries_one_block ? within : carried + within;
    }
    return KERF_OK;
}

static kerf_status argmax(const kerf_call *call)
{
    const int style = style_of(call);
    const int64_t n = kerf_ints(call, "shape")[0];
    const int64_t end = style == wrong_argmax_skips_a_long_tail && n > 150000 ? n / 64 * 64 : n;
    const float *x = kerf_data(call, "input");
    int64_t best = 0;
    for (int64_t i = 0; i < end && !isnan(x[best]); i++)
        best = x[i] > x[best] || isnan(x[i]) ? i : best;
    *(int64_t *)kerf_data(call, "output") = style == wrong_index_in_16_bits ? (uint16_t)best
                                            : style == wrong_index_in_a_half
                                                ? (int64_t)narrowed((float)best, 10)
                                                : best;
    return KERF_OK;
}

PLUGIN("sums", STYLES)
