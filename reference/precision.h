/* The references' own precision. long double has 11 bits more than f64 on x86 and 60 more on arm64,
 * and an exponent range that no product of three f64 values leaves. Its rounding errors are added
 * to every bound. */
#ifndef KERF_REFERENCE_PRECISION_H
#define KERF_REFERENCE_PRECISION_H

#include <float.h>
#include <math.h>
#include <stdint.h>

_Static_assert(LDBL_MANT_DIG >= 64 && LDBL_MAX_EXP >= 16384, "references need a wide long double");

/* Twice the relative error of one long double operation, on the narrowest long double. */
#define KERF_REFERENCE_UNIT 0x1p-63L

/* For an exponent that a normal double has. */
static inline double kerf_power_of_two(int exponent)
{
    const union {
        uint64_t bits;
        double value;
    } power = {(uint64_t)(exponent + 1023) << 52};
    return power.value;
}

/* The value of the lowest set bit: every integer multiple of `value` is a multiple of this. */
static inline double kerf_grain_of(double value)
{
    const union {
        double value;
        uint64_t bits;
    } whole = {fabs(value)};
    const uint64_t fraction = whole.bits & ((UINT64_C(1) << 52) - 1);
    if (fraction == 0)
        return whole.value;
    const union {
        uint64_t bits;
        double value;
    } rest = {whole.bits & (whole.bits - 1)};
    return whole.value - rest.value;
}

#endif
