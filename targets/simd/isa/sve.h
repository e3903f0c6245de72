/* The primitives of vector.h in SVE, at the width that -msve-vector-bits fixes. Tails are
 * predicated. */
#ifndef KERF_TARGETS_SIMD_ISA_SVE_H
#define KERF_TARGETS_SIMD_ISA_SVE_H

#include <arm_sve.h>

enum { LANES = __ARM_FEATURE_SVE_BITS / 32 };
typedef float floats __attribute__((vector_size(LANES * sizeof(float))));
typedef uint16_t halves __attribute__((vector_size(LANES * sizeof(uint16_t))));

/* SVE converts and moves 16-bit values in the low halves of 32-bit lanes. */
typedef uint32_t spread_halves __attribute__((vector_size(sizeof(floats))));

static inline svbool_t mask_of(int64_t left)
{
    return svwhilelt_b32_s64(0, left);
}

static inline svuint32_t spread(halves x)
{
    return __builtin_convertvector(x, spread_halves);
}

static inline halves packed(svuint32_t x)
{
    const spread_halves lanes = x;
    return __builtin_convertvector(lanes, halves);
}

static inline floats load(const float *from, int64_t left)
{
    return svld1_f32(mask_of(left), from);
}

static inline void store(float *to, floats x, int64_t left)
{
    svst1_f32(mask_of(left), to, x);
}

static inline halves load_halves(const uint16_t *from, int64_t left)
{
    return packed(svld1uh_u32(mask_of(left), from));
}

static inline void store_halves(uint16_t *to, halves x, int64_t left)
{
    svst1h_u32(mask_of(left), to, spread(x));
}

static inline floats splat(float value)
{
    return svdup_n_f32(value);
}

static inline floats fused(floats a, floats b, floats c)
{
    return svmla_f32_x(svptrue_b32(), c, a, b);
}

/* FMAX and FMIN would pass on a NaN in the limit. */
static inline floats at_least(floats limit, floats x)
{
    return svsel_f32(svcmpgt_f32(svptrue_b32(), limit, x), limit, x);
}

static inline floats at_most(floats limit, floats x)
{
    return svsel_f32(svcmplt_f32(svptrue_b32(), limit, x), limit, x);
}

static inline floats from_f16(halves x)
{
    return svcvt_f32_f16_x(svptrue_b32(), svreinterpret_f16_u32(spread(x)));
}

static inline halves to_f16(floats x)
{
    return packed(svreinterpret_u32_f16(svcvt_f16_f32_x(svptrue_b32(), x)));
}

static inline floats to_i32_bits(floats x)
{
    return svreinterpret_f32_s32(svcvt_s32_f32_x(svptrue_b32(), x));
}

#endif
