/* The contents of an input tensor. The case format's version freezes every rule. */
#ifndef KERF_CASE_FILL_H
#define KERF_CASE_FILL_H

#include "base/random.h"
#include "harness/case/case.h"

/* Writes the tensor's scalars in row-major order, explicit ones included, and returns how many. Of
 * a tiled tensor it writes one tile. */
int64_t kerf_fill(const kerf_case *it, const kerf_geometry *geometry, int tensor, uint64_t *bits);

/* One of: +-0, +-1, the smallest and largest subnormal and normal values, +-infinity, NaN. */
uint64_t kerf_special_scalar(kerf_dtype dtype, kerf_random *random);

/* A near neighbour of a rounding tie, of some format's limit, or of one of the op's landmarks. */
uint64_t kerf_edge_scalar(const kerf_op *op, kerf_dtype dtype, kerf_random *random);

#endif
