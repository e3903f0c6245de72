/* kerf_decode, for many scalars at once. */
#ifndef KERF_REFERENCE_DECODE_H
#define KERF_REFERENCE_DECODE_H

#include "kerf/dtype.h"

/* Both arrays must have room to the end of their last vector. */
void kerf_decode_all(kerf_dtype scalar, const uint64_t *bits, double *values, int64_t count);

#endif
