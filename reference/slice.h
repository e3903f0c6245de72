/* What the references of slices share. They compute in double, and keep their bounds inside those
 * of the element's reference; docs/oracle.md says how. */
#ifndef KERF_REFERENCE_SLICE_H
#define KERF_REFERENCE_SLICE_H

#include "kerf/op.h"

/* A bound is scaled by this, which leaves room for the errors of double. */
#define KERF_INSIDE_BOUND (1 - 0x1p-20)

/* Whether double is far more precise than the case's dtype and its arithmetic. */
static inline bool kerf_double_is_enough(const kerf_reference *reference)
{
    return reference->args.dtype > KERF_F64 && reference->args.dtype <= KERF_F8E5M2 &&
           reference->arithmetic.contract.accumulator != KERF_F64;
}

/* In a sum of this many terms the worst case is far from tight, so its bound counts only those
 * terms that can round. A slice does not know them. */
static inline bool kerf_is_long(const kerf_arithmetic *arithmetic, int64_t terms)
{
    return (double)terms * (double)arithmetic->unit > 0x1p-10;
}

/* Whether the slice is all of the output, and no tensor is one that repeats. */
bool kerf_slice_is_whole(const kerf_reference *reference, const kerf_slice *slice);

/* One element of a real output, from whichever form of reference the op has. */
kerf_real kerf_real_at(const kerf_reference *reference, const int64_t *index);

/* Each of these takes a slice whose values are set, and sets the rest. */

/* As kerf_exact. */
void kerf_slice_exact(const kerf_slice *slice);

/* As kerf_function. */
void kerf_slice_function(const kerf_arithmetic *arithmetic, const kerf_slice *slice);

/* As kerf_limit, for a slice that is all set. The limits are two parameters. */
void kerf_slice_limit(const kerf_slice *slice, const kerf_value *limits);

#endif
