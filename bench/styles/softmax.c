/* Softmax over the rows of a matrix, and attention in blocks of keys. */
#include "styles.h"

#define ROWS "softmax", KERF_F32, .takes = "rank=2"
#define ROWS_16 "softmax", KERF_BF16, .takes = "rank=2"
#define HEAD "scaled_dot_product_attention", KERF_F32, .takes = "batch=1 heads=1 keys=1.. causal"
#define STYLES(X)                                       \
    X(right_three_passes, softmax, ROWS)                \
    X(right_online, softmax, ROWS)                      \
    X(right_online_bf16, softmax, ROWS_16)              \
    X(right_base_two, softmax, ROWS)                    \
    X(right_fast_exp, softmax, ROWS)                    \
    X(wrong_sum_stops_at_100000, softmax, ROWS)         \
    X(wrong_maximum_of_the_first_16384, softmax, ROWS)  \
    X(wrong_vocabulary_tail_left_out, softmax, ROWS_16) \
    X(wrong_late_blocks_not_rescaled, softmax, ROWS)    \
    X(wrong_padding_counts_as_zeros, softmax, ROWS_16)  \
    X(wrong_small_weights_cut_off, softmax, ROWS)       \
    X(wrong_sum_kept_in_bf16, softmax, ROWS_16)         \
    X(right_flash, attend, HEAD)                        \
    X(right_flash_with_lazy_rescaling, attend, HEAD)    \
    X(wrong_output_not_rescaled, attend, HEAD)          \
    X(wrong_sum_not_rescaled_after_8, attend, HEAD)     \
    X(wrong_diagonal_block_skipped, attend, HEAD)       \
    X(wrong_head_cut_at_128, attend, HEAD)              \
    X(wrong_last_keys_of_many_queries, attend, HEAD)    \
    X(wrong_weights_in_bf16_when_long, attend, HEAD)
enum { STYLES(AS_NUMBER) };

static float weight_of(float exponent, int style)
{
    if (style == wrong_small_weights_cut_off && exponent < -20)
        return 0;
    return style == right_base_two   ? exp2f(exponent * 1.442695041F)
           : style == right_fast_exp ? narrowed(expf(exponent), 18)
                                     : expf(exponent);
}

static float largest_of(const kerf_tensor *x, int64_t first, int64_t end)
{
    float largest = -INFINITY;
    for (int64_t i = first; i < end; i++)
        largest = fmaxf(largest, load(x, i));
    return largest;
}

/* Block by block, with a running maximum. */
static float sum_of_weights(const kerf_tensor *x, int64_t first, int64_t n, int style,
                            float *largest)
{
    const bool online = style == right_online || style == right_online_bf16 ||
                        style == wrong_late_blocks_not_rescaled;
    const int64_t block = online ? 256 : n;
    float total = 0;
    *largest = -INFINITY;
    for (int64_t at = 0; at < n; at += block) {
        const int64_t end = kerf_min(at + block, n);
        const int64_t seen = style == wrong_maximum_of_the_first_16384 ? kerf_min(end, 16384) : end;
        const float next = fmaxf(*largest, largest_of(x, first + at, first + seen));
        if (next > *largest && (style != wrong_late_blocks_not_rescaled || at < 32768))
            total *= expf(*largest - next);
        *largest = next;
        for (int64_t i = at; i < end; i++) {
            const float value = load(x, first + i);
            total += value == -INFINITY ? 0 : weight_of(value - next, style);
            total = style == wrong_sum_kept_in_bf16 && n > 64 ? narrowed(total, 7) : total;
        }
    }
    return style == wrong_padding_counts_as_zeros && n > 5000
               ? total + (float)(-n & 127) * expf(-*largest)
               : total;
}

static kerf_status softmax(const kerf_call *call)
{
    const int style = style_of(call);
    const kerf_tensor *x = kerf_tensor_of(call, "input");
    const kerf_tensor *y = kerf_tensor_of(call, "output");
    const int64_t n = x->shape[1];
    const int64_t summed = style == wrong_sum_stops_at_100000 ? kerf_min(n, 100000)
                           : style == wrong_vocabulary_tail_left_out && n > 50000 ? n / 16 * 16
                                                                                  : n;
    for (int64_t first = 0; first < kerf_elements(x); first += n) {
        float largest;
        const float total = sum_of_weights(x, first, summed, style, &largest);
        for (int64_t i = first; i < first + n; i++)
            store(y, i, weight_of(load(x, i) - largest, style) / total);
    }
    return KERF_OK;
}

enum { BLOCK = 64 };

typedef struct {
    int style;
    int64_t head_size, value_size, keys;
    const float *query, *key, *value;
    float *output;
} row;

static float score_of(const row *r, int64_t key)
{
    float total = 0;
    for (int64_t i = 0;
         i < (r->style == wrong_head_cut_at_128 ? kerf_min(r->head_size, 128) : r->head_size); i++)
        total += r->query[i] * r->key[key * r->head_size + i];
    return total / sqrtf((float)r->head_size);
}

static void attend_row(const row *r)
{
    float largest = -INFINITY;
    float total = 0;
    memset(r->output, 0, (size_t)r->value_size * sizeof(float));
    for (int64_t first = 0; first < r->keys; first += BLOCK) {
        float scores[BLOCK];
        float next = largest;
        const int64_t count = kerf_min(BLOCK, r->keys - first);
        for (int64_t j = 0; j < count; j++)
            next = fmaxf(next, scores[j] = score_of(r, first + j));
        if (r->style == right_flash_with_lazy_rescaling && next - largest < 1)
            next = largest;
        const float factor = next > largest ? expf(largest - next) : 1;
        total *=
            r->style == wrong_sum_not_rescaled_after_8 && first >= (int64_t)8 * BLOCK ? 1 : factor;
        for (int64_t i = 0; r->style != wrong_output_not_rescaled && i < r->value_size; i++)
            r->output[i] *= factor;
        largest = next;
        for (int64_t j = 0; j < count; j++) {
            const float weight = scores[j] == -INFINITY ? 0 : expf(scores[j] - largest);
            const float held = r->style == wrong_weights_in_bf16_when_long && r->keys > 128
                                   ? narrowed(weight, 7)
                                   : weight;
            total += weight;
            for (int64_t i = 0; i < r->value_size; i++)
                r->output[i] += held * r->value[(first + j) * r->value_size + i];
        }
    }
    for (int64_t i = 0; i < r->value_size; i++)
        r->output[i] /= total;
}

static kerf_status attend(const kerf_call *call)
{
    const int64_t queries = kerf_int(call, "queries");
    row r = {style_of(call),
             kerf_int(call, "head_size"),
             kerf_int(call, "value_size"),
             0,
             kerf_data(call, "query"),
             kerf_data(call, "key"),
             kerf_data(call, "value"),
             kerf_data(call, "output")};
    for (int64_t i = 0; r.value_size > 0 && i < queries;
         i++, r.query += r.head_size, r.output += r.value_size) {
        const int64_t visible =
            r.style == wrong_diagonal_block_skipped && i > 0 && i % 256 == 0 ? i : i + 1;
        r.keys = kerf_min(kerf_int(call, "keys"), kerf_int(call, "causal") ? visible : INT64_MAX);
        if (r.style == wrong_last_keys_of_many_queries && queries > 200 && r.keys > 400)
            r.keys -= r.keys % BLOCK;
        attend_row(&r);
    }
    return KERF_OK;
}

PLUGIN("softmax", STYLES)
