/* The steps that activations share, each bounded over its usual formulas. An argument is what the
 * kernel holds, rounding included. docs/ops/elementwise.md lists the formulas. */
#ifndef KERF_REFERENCE_ACTIVATION_H
#define KERF_REFERENCE_ACTIVATION_H

#include "reference/families/elementwise.h"

extern const double kerf_activation_landmarks[];

/* The fields of an op that is built on e^x. */
#define KERF_ACTIVATION_FIELDS .authority = "MPFR, PyTorch", .landmarks = kerf_activation_landmarks

/* e^x */
kerf_real kerf_exponential(const kerf_arithmetic *arithmetic, kerf_real x);

/* 1 / (1 + e^-x) */
kerf_real kerf_logistic(const kerf_arithmetic *arithmetic, kerf_real x);

/* ln(1 + e^x), as max(x, 0) + log1p(e^-|x|), or as log1p(e^x) short of where that overflows. */
kerf_real kerf_soft_maximum(const kerf_arithmetic *arithmetic, kerf_real x);

/* Whether a kernel's e^x may be infinite. */
bool kerf_exponential_overflows(const kerf_arithmetic *arithmetic, kerf_real x);

/* x * gate, for a gate that vanishes as x falls. At -infinity that is the limit 0, or NaN. */
kerf_real kerf_gated(const kerf_arithmetic *arithmetic, long double x, kerf_real gate);

/* For a result that is `factor` times a function. A contract's absolute error is the function's, so
 * it grows with the factor. The comparison adds it once itself. */
kerf_real kerf_amplified(const kerf_arithmetic *arithmetic, kerf_real result, long double factor);

static inline kerf_real kerf_one_plus(const kerf_arithmetic *arithmetic, kerf_real x)
{
    return kerf_add(arithmetic, kerf_exact(1), x);
}

#endif
