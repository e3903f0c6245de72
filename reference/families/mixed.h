/* Reductions whose output has another dtype than their input, which is their first tensor. A kernel
 * may convert each element first, as `cast` does, or only a floating result. */
#ifndef KERF_REFERENCE_MIXED_H
#define KERF_REFERENCE_MIXED_H

#include "reference/families/common.h"

#define KERF_REALS (KERF_FLOATS | KERF_INTEGERS)
#define KERF_REALS_AND_BOOL (KERF_REALS | KERF_DTYPE_BIT(KERF_BOOL))
#define KERF_EIGHT_BIT_FLOATS (KERF_DTYPE_BIT(KERF_F8E4M3FN) | KERF_DTYPE_BIT(KERF_F8E5M2))

/* For a floating output: an element of the input, with the most that converting it may change. */
kerf_real kerf_converted_at(const kerf_reference *reference, int64_t position);

/* A sum of such elements. Start from all zeros. */
typedef struct kerf_mixed_sum {
    kerf_sum sum;
    long double conversions; /* their errors, added up */
} kerf_mixed_sum;

static inline void kerf_mixed_term(const kerf_reference *reference, int64_t position,
                                   kerf_mixed_sum *terms)
{
    if (reference->args.dtype == reference->args.out_dtype) {
        kerf_sum_product(&terms->sum, kerf_scalar_at(reference, 0, position), 1);
        return;
    }
    const kerf_real x = kerf_converted_at(reference, position);
    kerf_sum_product(&terms->sum, (double)x.value, 1);
    terms->sum.alternatives |= x.alternatives;
    terms->conversions += x.error;
}

/* The sum over `count`, which is 1 for the sum itself. */
kerf_real kerf_mixed_total(const kerf_arithmetic *arithmetic, kerf_mixed_sum terms, int64_t count);

/* Adds or multiplies in an element of the input, converted to the output's integer dtype. With
 * bool, that is `or` and `and`. */
void kerf_mixed_add(const kerf_reference *reference, int64_t position, kerf_integer *sum);
void kerf_mixed_multiply(const kerf_reference *reference, int64_t position, kerf_integer *product);

#endif
