#include "kernels.h"

#include <immintrin.h>
#include <math.h>
#include <stdlib.h>

#define F16C __attribute__((target("f16c")))
#define AVX2 __attribute__((target("avx2,fma,f16c")))

AVX2 static float sum_of_lanes(__m256 lanes)
{
    __m128 half = _mm_add_ps(_mm256_castps256_ps128(lanes), _mm256_extractf128_ps(lanes, 1));
    half = _mm_add_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_add_ss(half, _mm_movehdup_ps(half)));
}

static int8_t code_of(float value)
{
    return (int8_t)lrintf(value > 127 ? 127 : value < -128 ? -128 : value);
}

void add_rms_quant_c(int64_t n, const float *x, float *sum, float eps, int8_t *q)
{
    float squares = 0;
    for (int64_t i = 0; i < n; i++) {
        sum[i] += x[i];
        squares += sum[i] * sum[i];
    }
    const float rms = sqrtf(squares / (float)n + eps);
    for (int64_t i = 0; i < n; i++)
        q[i] = code_of(sum[i] / rms * 32);
}

AVX2 void add_rms_quant_avx2(int64_t n, const float *x, float *sum, float eps, int8_t *q)
{
    const int64_t whole = n / 8 * 8;
    __m256 lanes = _mm256_setzero_ps();
    for (int64_t i = 0; i < whole; i += 8) {
        const __m256 added = _mm256_add_ps(_mm256_loadu_ps(sum + i), _mm256_loadu_ps(x + i));
        _mm256_storeu_ps(sum + i, added);
        lanes = _mm256_fmadd_ps(added, added, lanes);
    }
    float squares = sum_of_lanes(lanes);
    for (int64_t i = whole; i < n; i++) {
        sum[i] += x[i];
        squares += sum[i] * sum[i];
    }
    const float scale = 32 / sqrtf(squares / (float)n + eps);
    for (int64_t i = 0; i < whole; i += 8) {
        const __m256i words =
            _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_loadu_ps(sum + i), _mm256_set1_ps(scale)));
        const __m128i halves =
            _mm_packs_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
        _mm_storeu_si64(q + i, _mm_packs_epi16(halves, halves));
    }
    for (int64_t i = whole; i < n; i++)
        q[i] = code_of(sum[i] * scale);
}

int sad8x8_c(const uint8_t *a, ptrdiff_t a_stride, const uint8_t *b, ptrdiff_t b_stride)
{
    int sum = 0;
    for (ptrdiff_t y = 0; y < 8; y++)
        for (ptrdiff_t x = 0; x < 8; x++)
            sum += abs(a[y * a_stride + x] - b[y * b_stride + x]);
    return sum;
}

static __m128i two_rows(const uint8_t *first, ptrdiff_t stride)
{
    return _mm_unpacklo_epi64(_mm_loadu_si64(first), _mm_loadu_si64(first + stride));
}

int sad8x8_sse2(const uint8_t *a, ptrdiff_t a_stride, const uint8_t *b, ptrdiff_t b_stride)
{
    __m128i sums = _mm_setzero_si128();
    for (ptrdiff_t y = 0; y < 8; y += 2)
        sums = _mm_add_epi32(sums, _mm_sad_epu8(two_rows(a + y * a_stride, a_stride),
                                                two_rows(b + y * b_stride, b_stride)));
    return _mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_srli_si128(sums, 8)));
}

AVX2 static __m256i four_rows(const uint8_t *first, ptrdiff_t stride)
{
    return _mm256_set_m128i(two_rows(first + 2 * stride, stride), two_rows(first, stride));
}

AVX2 int sad8x8_avx2(const uint8_t *a, ptrdiff_t a_stride, const uint8_t *b, ptrdiff_t b_stride)
{
    const __m256i sums =
        _mm256_add_epi32(_mm256_sad_epu8(four_rows(a, a_stride), four_rows(b, b_stride)),
                         _mm256_sad_epu8(four_rows(a + 4 * a_stride, a_stride),
                                         four_rows(b + 4 * b_stride, b_stride)));
    const __m128i half =
        _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    return _mm_cvtsi128_si32(_mm_add_epi32(half, _mm_srli_si128(half, 8)));
}

F16C void quantize_q8_0(const float *x, block_q8_0 *blocks, int64_t count)
{
    for (block_q8_0 *block = blocks; block < blocks + count; block++, x += 32) {
        float largest = 0;
        for (int i = 0; i < 32; i++)
            largest = fabsf(x[i]) > largest ? fabsf(x[i]) : largest;
        block->scale = _cvtss_sh(largest / 127, _MM_FROUND_TO_NEAREST_INT);
        for (int i = 0; i < 32; i++)
            block->codes[i] = code_of(largest > 0 ? x[i] * 127 / largest : 0);
    }
}

F16C float dot_q8_0_c(int64_t count, const block_q8_0 *x, const block_q8_0 *y)
{
    float sum = 0;
    for (int64_t block = 0; block < count; block++) {
        int products = 0;
        for (int i = 0; i < 32; i++)
            products += x[block].codes[i] * y[block].codes[i];
        sum += (float)products * (_cvtsh_ss(x[block].scale) * _cvtsh_ss(y[block].scale));
    }
    return sum;
}

AVX2 float dot_q8_0_avx2(int64_t count, const block_q8_0 *x, const block_q8_0 *y)
{
    __m256 lanes = _mm256_setzero_ps();
    for (int64_t block = 0; block < count; block++) {
        const __m256i a = _mm256_loadu_si256((const void *)x[block].codes);
        const __m256i b = _mm256_loadu_si256((const void *)y[block].codes);
        const __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(a), _mm256_sign_epi8(b, a));
        const __m256 products = _mm256_cvtepi32_ps(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
        const float scale = _cvtsh_ss(x[block].scale) * _cvtsh_ss(y[block].scale);
        lanes = _mm256_fmadd_ps(products, _mm256_set1_ps(scale), lanes);
    }
    return sum_of_lanes(lanes);
}
