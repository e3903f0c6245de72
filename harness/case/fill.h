/* The contents of an input tensor. The case format's version freezes every rule. */
#ifndef KERF_CASE_FILL_H
#define KERF_CASE_FILL_H

#include "base/random.h"
#include "harness/case/case.h"

/* Writes the tensor's scalars in row-major order, explicit ones included, and returns how many. Of
 * a tiled tensor it writes one tile. */
int64_t kerf_fill(const kerf_case *it, const kerf_geometry *geometry, int tensor, uint64_t *bits);

/* What the tensor's rule gives, before any spike, explicit scalar, range, constraint or broadcast.
 */
void kerf_fill_by_rule(const kerf_op *op, const kerf_tensor_spec *spec, kerf_dtype scalar,
                       uint64_t *bits, int64_t count);

/* Whether the tensor's `count` scalars are the first of what its rule gives for any larger count.
 */
bool kerf_fill_starts_longer_ones(const kerf_case *it, int tensor, int64_t count);

/* Seeds that the generator uses for many cases in a row, so that their fills are worth keeping. A
 * generation has this many for each tensor. */
enum { KERF_RECURRING_SEEDS = 8 };

static inline uint64_t kerf_recurring_seed(uint64_t generation, int tensor, uint64_t which)
{
    const uint64_t group = generation * KERF_MAX_TENSORS + (uint64_t)tensor;
    return (uint32_t)(group * KERF_RECURRING_SEEDS + which % KERF_RECURRING_SEEDS) | 0xff000000;
}

static inline bool kerf_is_recurring(uint64_t seed)
{
    return seed >> 24 == 0xff;
}

/* One of: +-0, +-1, the smallest and largest subnormal and normal values, +-infinity, NaN. */
uint64_t kerf_special_scalar(kerf_dtype dtype, kerf_random *random);

/* A near neighbour of a rounding tie, of some format's limit, or of one of the op's landmarks. */
uint64_t kerf_edge_scalar(const kerf_op *op, kerf_dtype dtype, kerf_random *random);

#endif
