/* The primitives of vector.h in NEON. It has no masks, so a tail is moved a lane at a time. */
#ifndef KERF_TARGETS_SIMD_ISA_NEON_H
#define KERF_TARGETS_SIMD_ISA_NEON_H

#include <arm_neon.h>

enum { LANES = 4 };
typedef float32x4_t floats;
typedef uint16x4_t halves;

static inline floats load(const float *from, int64_t left)
{
    if (left >= LANES)
        return vld1q_f32(from);
    floats x = vdupq_n_f32(0);
    if (left > 0)
        x = vld1q_lane_f32(from, x, 0);
    if (left > 1)
        x = vld1q_lane_f32(from + 1, x, 1);
    if (left > 2)
        x = vld1q_lane_f32(from + 2, x, 2);
    return x;
}

static inline void store(float *to, floats x, int64_t left)
{
    if (left >= LANES) {
        vst1q_f32(to, x);
        return;
    }
    if (left > 0)
        vst1q_lane_f32(to, x, 0);
    if (left > 1)
        vst1q_lane_f32(to + 1, x, 1);
    if (left > 2)
        vst1q_lane_f32(to + 2, x, 2);
}

static inline halves load_halves(const uint16_t *from, int64_t left)
{
    if (left >= LANES)
        return vld1_u16(from);
    halves x = vdup_n_u16(0);
    for (int64_t lane = 0; lane < left; lane++)
        x[lane] = from[lane];
    return x;
}

static inline void store_halves(uint16_t *to, halves x, int64_t left)
{
    if (left >= LANES)
        vst1_u16(to, x);
    else
        for (int64_t lane = 0; lane < left; lane++)
            to[lane] = x[lane];
}

static inline floats splat(float value)
{
    return vdupq_n_f32(value);
}

static inline floats fused(floats a, floats b, floats c)
{
    return vfmaq_f32(c, a, b);
}

/* FMAX and FMIN would pass on a NaN in the limit. */
static inline floats at_least(floats limit, floats x)
{
    return vbslq_f32(vcgtq_f32(limit, x), limit, x);
}

static inline floats at_most(floats limit, floats x)
{
    return vbslq_f32(vcltq_f32(limit, x), limit, x);
}

static inline floats from_f16(halves x)
{
    return vcvt_f32_f16(vreinterpret_f16_u16(x));
}

static inline halves to_f16(floats x)
{
    return vreinterpret_u16_f16(vcvt_f16_f32(x));
}

static inline floats to_i32_bits(floats x)
{
    return vreinterpretq_f32_s32(vcvtq_s32_f32(x));
}

#endif
