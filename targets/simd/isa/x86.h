/* The primitives of vector.h in AVX-512 and AVX2. */
#ifndef KERF_TARGETS_SIMD_ISA_X86_H
#define KERF_TARGETS_SIMD_ISA_X86_H

#include <immintrin.h>

#ifdef __AVX512F__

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

static inline floats splat(float value)
{
    return INTRINSIC(set1_ps)(value);
}

static inline floats fused(floats a, floats b, floats c)
{
    return INTRINSIC(fmadd_ps)(a, b, c);
}

static inline floats at_least(floats limit, floats x)
{
    return INTRINSIC(max_ps)(limit, x);
}

static inline floats at_most(floats limit, floats x)
{
    return INTRINSIC(min_ps)(limit, x);
}

static inline floats from_f16(halves x)
{
    return INTRINSIC(cvtph_ps)(x);
}

static inline halves to_f16(floats x)
{
    return INTRINSIC(cvtps_ph)(x, _MM_FROUND_TO_NEAREST_INT);
}

static inline floats to_i32_bits(floats x)
{
    return (floats)INTRINSIC(cvttps_epi32)(x);
}

#endif
