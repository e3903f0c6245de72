/* The references' own precision. long double has 11 bits more than f64 on x86 and 60 more on arm64,
 * and an exponent range that no product of three f64 values leaves. Its rounding errors are added
 * to every bound. */
#ifndef KERF_REFERENCE_PRECISION_H
#define KERF_REFERENCE_PRECISION_H

#include <float.h>

_Static_assert(LDBL_MANT_DIG >= 64 && LDBL_MAX_EXP >= 16384, "references need a wide long double");

/* Twice the relative error of one long double operation, on the narrowest long double. */
#define KERF_REFERENCE_UNIT 0x1p-63L

#endif
