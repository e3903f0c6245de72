/* Matrix products: real, complex and quantized. */
#include "styles.h"

#define REAL "gemm", KERF_F32, .takes = "", .contract = {.narrow = true}
#define COMPLEX "gemm", KERF_C64, .takes = "", .contract = {.narrow = true}
#define CODES "quantized_gemm", KERF_I8, .takes = "symmetric_weight", .contract = {.narrow = true}
#define STYLES(X)                                                       \
    X(right_blocked, gemm, REAL)                                        \
    X(right_split_k, gemm, REAL)                                        \
    X(right_strassen, gemm, REAL)                                       \
    X(right_three_bf16_products, gemm, REAL)                            \
    X(right_tf32, gemm, REAL)                                           \
    X(wrong_all_sizes_past_320, gemm, REAL)                             \
    X(wrong_corner_tile_of_large_c, gemm, REAL)                         \
    X(wrong_split_k_loses_the_rest, gemm, REAL)                         \
    X(wrong_later_panel_overwrites, gemm, REAL)                         \
    X(wrong_one_row_and_a_vocabulary, gemm, REAL)                       \
    X(wrong_tf32_for_large_products, gemm, REAL)                        \
    X(wrong_strassen_sign_when_deep, gemm, "gemm", KERF_F32,            \
      .contract = {.narrow = true, .normwise = true})                   \
    X(right_3m, complex_gemm, COMPLEX)                                  \
    X(wrong_3m_past_600_terms, complex_gemm, "gemm", KERF_C64,          \
      .contract = {.narrow = true, .normwise = true})                   \
    X(right_float_requantizing, quantized, CODES)                       \
    X(right_fixed_point_requantizing, quantized, CODES)                 \
    X(wrong_pairs_saturate_in_16_bits, quantized, CODES)                \
    X(wrong_zero_point_of_long_rows, quantized, CODES)                  \
    X(wrong_multiplier_of_6_bits, quantized, "quantized_gemm", KERF_I8, \
      .contract = {.narrow = true, .codes_off = 1})
enum { STYLES(AS_NUMBER) };

typedef struct {
    int style;
    int64_t m, n, k;
    const float *a, *b;
} product;

static product product_of(const kerf_call *call)
{
    return (product){style_of(call),      kerf_int(call, "m"),  kerf_int(call, "n"),
                     kerf_int(call, "k"), kerf_data(call, "a"), kerf_data(call, "b")};
}

static float term_of(const product *p, float a, float b)
{
    if (p->style == right_tf32 ||
        (p->style == wrong_tf32_for_large_products && p->m * p->n * p->k > 1 << 21))
        return narrowed(a, 10) * narrowed(b, 10);
    if (p->style != right_three_bf16_products)
        return a * b;
    const float high_a = narrowed(a, 7);
    const float high_b = narrowed(b, 7);
    return high_a * narrowed(b - high_b, 7) + narrowed(a - high_a, 7) * high_b + high_a * high_b;
}

static int64_t terms_for(const product *p, int64_t i, int64_t j)
{
    switch (p->style) {
    case wrong_all_sizes_past_320:
        return p->m > 320 && p->n > 320 && p->k > 320 ? 320 : p->k;
    case wrong_corner_tile_of_large_c:
        return p->m > 500 && p->n > 500 && i >= p->m / 6 * 6 && j >= p->n / 16 * 16 ? p->k - 1
                                                                                    : p->k;
    case wrong_split_k_loses_the_rest:
        return p->k > 70000 ? p->k / 4 * 4 : p->k;
    case wrong_one_row_and_a_vocabulary:
        return p->m == 1 && j >= 98304 ? p->k - 1 : p->k;
    default:
        return p->k;
    }
}

static float element_of(const product *p, int64_t i, int64_t j)
{
    const int64_t terms = terms_for(p, i, j);
    const int64_t panel = p->style == right_split_k ? (terms + 3) / 4 : 256;
    float total = 0;
    for (int64_t first = 0; first < terms; first += panel) {
        float part = 0;
        for (int64_t l = first; l < kerf_min(first + panel, terms); l++)
            part += term_of(p, p->a[i * p->k + l], p->b[l * p->n + j]);
        total = p->style == wrong_later_panel_overwrites && first == 2048 && j >= 96 ? part
                                                                                     : total + part;
    }
    return total;
}

/* One level of Strassen's algorithm, for rows i and i + 1 and columns j and j + 1. */
static void strassen(const product *p, int64_t i, int64_t j, float *c)
{
    float m[7] = {0};
    for (int64_t l = 0; l < p->k; l += 2) {
        float a[2][2];
        float b[2][2];
        for (int y = 0; y < 2; y++) {
            for (int x = 0; x < 2; x++) {
                a[y][x] = i + y < p->m && l + x < p->k ? p->a[(i + y) * p->k + l + x] : 0;
                b[y][x] = l + y < p->k && j + x < p->n ? p->b[(l + y) * p->n + j + x] : 0;
            }
        }
        m[0] += (a[0][0] + a[1][1]) * (b[0][0] + b[1][1]);
        m[1] += (a[1][0] + a[1][1]) * b[0][0];
        m[2] += a[0][0] * (b[0][1] - b[1][1]);
        m[3] += a[1][1] * (b[1][0] - b[0][0]);
        m[4] += (a[0][0] + a[0][1]) * b[1][1];
        m[5] += (a[1][0] - a[0][0]) * (b[0][0] + b[0][1]);
        m[6] += (a[0][1] - a[1][1]) * (b[1][0] + b[1][1]) *
                (p->style != right_strassen && l >= 400 ? -1.0F : 1);
    }
    const float block[2][2] = {{m[0] + m[3] - m[4] + m[6], m[2] + m[4]},
                               {m[1] + m[3], m[0] - m[1] + m[2] + m[5]}};
    for (int y = 0; y < 2 && i + y < p->m; y++)
        for (int x = 0; x < 2 && j + x < p->n; x++)
            c[(i + y) * p->n + j + x] = block[y][x];
}

static kerf_status gemm(const kerf_call *call)
{
    const product p = product_of(call);
    const bool by_strassen = p.style == right_strassen || p.style == wrong_strassen_sign_when_deep;
    float *c = kerf_data(call, "c");
    for (int64_t i = 0; i < p.m; i += 1 + by_strassen) {
        for (int64_t j = 0; j < p.n; j += 1 + by_strassen) {
            if (by_strassen)
                strassen(&p, i, j, c);
            else
                c[i * p.n + j] = element_of(&p, i, j);
        }
    }
    return KERF_OK;
}

static kerf_status complex_gemm(const kerf_call *call)
{
    const product p = product_of(call);
    float *c = kerf_data(call, "c");
    for (int64_t at = 0; at < p.m * p.n; at++) {
        float sums[3] = {0};
        for (int64_t l = 0; l < p.k; l++) {
            const float *a = p.a + 2 * (at / p.n * p.k + l);
            const float *b = p.b + 2 * (l * p.n + at % p.n);
            sums[0] += a[0] * b[0];
            sums[1] += a[1] * b[1];
            sums[2] += p.style != right_3m && l >= 600 ? 0 : (a[0] + a[1]) * (b[0] + b[1]);
        }
        c[2 * at] = sums[0] - sums[1];
        c[2 * at + 1] = sums[2] - sums[0] - sums[1];
    }
    return KERF_OK;
}

/* The fixed-point form rounds twice: after a product with a 31-bit multiplier, and after a shift.
 */
static double requantized(int64_t total, double multiplier, int style)
{
    int exponent;
    const double fraction = frexp(multiplier, &exponent);
    if (style == wrong_multiplier_of_6_bits)
        return nearbyint((double)total * ldexp(floor(fraction * 32), exponent - 5));
    if (style != right_fixed_point_requantizing || exponent > 0)
        return nearbyint((double)total * multiplier);
    return round(
        ldexp(floor((double)total * ldexp(round(ldexp(fraction, 31)), -31) + 0.5), exponent));
}

static kerf_status quantized(const kerf_call *call)
{
    const int style = style_of(call);
    const int64_t n = kerf_int(call, "n");
    const int64_t k = kerf_int(call, "k");
    const int8_t *input = kerf_data(call, "input");
    const int8_t *weight = kerf_data(call, "weight");
    const int32_t *zeros = kerf_data(call, "zero_points");
    const int64_t weight_zero = *(const int32_t *)kerf_data(call, "weight_zero_point");
    const float *scales = kerf_data(call, "scales");
    const double multiplier =
        (double)scales[0] * *(const float *)kerf_data(call, "weight_scale") / scales[1];
    int8_t *output = kerf_data(call, "output");
    for (int64_t at = 0; at < kerf_int(call, "m") * n; at++) {
        int64_t total = 0;
        for (int64_t first = 0; first < k; first += 2) {
            int64_t pair = 0;
            for (int64_t l = first; l < kerf_min(first + 2, k); l++)
                pair += (input[at / n * k + l] -
                         (style == wrong_zero_point_of_long_rows && l >= 4096 ? 0 : zeros[0])) *
                        (weight[l * n + at % n] - weight_zero);
            total += style == wrong_pairs_saturate_in_16_bits
                         ? kerf_clamp(pair, INT16_MIN, INT16_MAX)
                         : pair;
        }
        output[at] = (int8_t)fmin(fmax(requantized(total, multiplier, style) + zeros[1], INT8_MIN),
                                  INT8_MAX);
    }
    return KERF_OK;
}

PLUGIN("products", STYLES)
