/* What the element-wise ops of two tensors share: broadcasting, and a fused clamp. */
#ifndef KERF_REFERENCE_BINARY_H
#define KERF_REFERENCE_BINARY_H

#include "reference/families/common.h"

enum { KERF_BINARY_A, KERF_BINARY_B };

extern const kerf_param kerf_binary_params[];
extern const kerf_operand kerf_binary_tensors[];

int64_t kerf_binary_shape(const kerf_args *args, kerf_shape *shapes);

/* The element of an operand that the output's `index` reads. `part` is 1 for an imaginary part. */
uint64_t kerf_broadcast_integer(const kerf_reference *reference, int tensor, const int64_t *index);
double kerf_broadcast_at(const kerf_reference *reference, int tensor, const int64_t *index,
                         int part);

kerf_real kerf_binary_clamped(const kerf_reference *reference, kerf_real x);

#endif
