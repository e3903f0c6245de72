/* One vocabulary for the widest float vectors of the instruction set being compiled for. Plain
 * arithmetic is the compiler's. Loads and stores take the number of elements that are left, and
 * touch no more than that or LANES. */
#ifndef KERF_TARGETS_SIMD_VECTOR_H
#define KERF_TARGETS_SIMD_VECTOR_H

#include "targets/simd/kernels.h"

#include <immintrin.h>
#include <math.h>
#include <string.h>

#ifdef __AVX512F__

#define FOR_ISA(name) name##_avx512
enum { LANES = 16 };
typedef __m512 floats;
typedef __m256i halves;
#define INTRINSIC(name) _mm512_##name

static inline __mmask16 mask_of(int64_t left)
{
    return (__mmask16)(left >= LANES ? 0xffff : left > 0 ? (1 << left) - 1 : 0);
}

static inline floats load(const float *from, int64_t left)
{
    return _mm512_maskz_loadu_ps(mask_of(left), from);
}

static inline void store(float *to, floats x, int64_t left)
{
    _mm512_mask_storeu_ps(to, mask_of(left), x);
}

static inline halves load_halves(const uint16_t *from, int64_t left)
{
    return _mm256_maskz_loadu_epi16(mask_of(left), from);
}

static inline void store_halves(uint16_t *to, halves x, int64_t left)
{
    _mm256_mask_storeu_epi16(to, mask_of(left), x);
}

#else

#define FOR_ISA(name) name##_avx2
enum { LANES = 8 };
typedef __m256 floats;
typedef __m128i halves;
#define INTRINSIC(name) _mm256_##name

static inline __m256i mask_of(int64_t left)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)left),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

static inline floats load(const float *from, int64_t left)
{
    return left >= LANES ? _mm256_loadu_ps(from) : _mm256_maskload_ps(from, mask_of(left));
}

static inline void store(float *to, floats x, int64_t left)
{
    if (left >= LANES)
        _mm256_storeu_ps(to, x);
    else
        _mm256_maskstore_ps(to, mask_of(left), x);
}

static inline halves load_halves(const uint16_t *from, int64_t left)
{
    halves x = _mm_setzero_si128();
    memcpy(&x, from, (size_t)kerf_min(left, LANES) * sizeof *from);
    return x;
}

static inline void store_halves(uint16_t *to, halves x, int64_t left)
{
    memcpy(to, &x, (size_t)kerf_min(left, LANES) * sizeof *to);
}

#endif

typedef int32_t ints __attribute__((vector_size(sizeof(floats))));
typedef uint32_t words __attribute__((vector_size(sizeof(floats))));

static inline floats splat(float value)
{
    return INTRINSIC(set1_ps)(value);
}

/* a * b + c, rounded once */
static inline floats fused(floats a, floats b, floats c)
{
    return INTRINSIC(fmadd_ps)(a, b, c);
}

/* These give `x` if either is NaN. */
static inline floats at_least(floats limit, floats x)
{
    return INTRINSIC(max_ps)(limit, x);
}

static inline floats at_most(floats limit, floats x)
{
    return INTRINSIC(min_ps)(limit, x);
}

static inline floats select_lanes(ints mask, floats set, floats clear)
{
    return (floats)((mask & (ints)set) | (~mask & (ints)clear));
}

/* `x`, with `filler` in the lanes from `left` on. */
static inline floats first_lanes(floats x, int64_t left, float filler)
{
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    ints lanes;
    memcpy(&lanes, numbers, sizeof lanes);
    return select_lanes(lanes < (int32_t)kerf_min(left, LANES), x, splat(filler));
}

static inline float lane_sum(floats x)
{
    for (int width = LANES / 2; width > 0; width /= 2)
        for (int lane = 0; lane < width; lane++)
            x[lane] += x[lane + width];
    return x[0];
}

static inline float lane_max(floats x)
{
    float largest = x[0];
    for (int lane = 1; lane < LANES; lane++)
        largest = fmaxf(largest, x[lane]);
    return largest;
}

/* e^x to 1 ULP: x = n ln 2 + r with |r| <= ln 2 / 2, and e^r by its Taylor series to r^7. */
static inline floats exponential(floats x)
{
    const floats rounder = splat(0x1.8p23F);
    x = at_most(splat(89), at_least(splat(-105), x));
    const floats shifted = fused(x, splat(0x1.715476p0F), rounder);
    const floats n = shifted - rounder;
    const floats r = fused(n, splat(0x1.05c61p-29F), fused(n, splat(-0x1.62e43p-1F), x));
    floats series = splat(1.0F / 5040);
    static const float coefficients[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
    for (size_t i = 0; i < KERF_COUNT_OF(coefficients); i++)
        series = fused(series, r, splat(coefficients[i]));
    /* 2^n in two factors, since it may itself be too large or subnormal. */
    const ints power = (ints)((words)shifted - (words)rounder);
    const words half = (words)(power >> 1);
    return series * (floats)((half + 127) << 23) * (floats)(((words)power - half + 127) << 23);
}

#endif
