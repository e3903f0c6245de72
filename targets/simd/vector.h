/* One vocabulary for the widest float vectors of the instruction set being compiled for. Plain
 * arithmetic is the compiler's. A file in isa/ defines LANES, the types `floats` and `halves`, and:
 *     load store load_halves store_halves   take the number of elements that are left, and touch
 *                                           no more than that or LANES
 *     splat
 *     fused(a, b, c)                        a * b + c, rounded once
 *     at_least(limit, x) at_most(limit, x)  give x if either is NaN
 *     from_f16 to_f16 to_i32_bits           the last truncates */
#ifndef KERF_TARGETS_SIMD_VECTOR_H
#define KERF_TARGETS_SIMD_VECTOR_H

#include "targets/simd/kernels.h"

#include <math.h>
#include <string.h>

#if defined(__ARM_FEATURE_SVE)
#include "targets/simd/isa/sve.h"
#elif defined(__aarch64__)
#include "targets/simd/isa/neon.h"
#else
#include "targets/simd/isa/x86.h"
#endif

/* The build defines ISA as the name of the instruction set. */
#define JOINED(name, isa) name##_##isa
#define EXPANDED(name, isa) JOINED(name, isa)
#define FOR_ISA(name) EXPANDED(name, ISA)

typedef int32_t ints __attribute__((vector_size(sizeof(floats))));
typedef uint32_t words __attribute__((vector_size(sizeof(floats))));

static inline floats select_lanes(ints mask, floats set, floats clear)
{
    return (floats)((mask & (ints)set) | (~mask & (ints)clear));
}

/* `x`, with `filler` in the lanes from `left` on. */
static inline floats first_lanes(floats x, int64_t left, float filler)
{
    static const int32_t numbers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                      11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                      22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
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
