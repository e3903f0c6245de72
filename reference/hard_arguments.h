/* The arguments at which an implementation of a function is likeliest to lose its accuracy: where
 * a reduction of the argument cancels, and ever closer to each zero, pole and seam. Saved cases
 * depend on what is drawn here. */
#ifndef KERF_REFERENCE_HARD_ARGUMENTS_H
#define KERF_REFERENCE_HARD_ARGUMENTS_H

#include "base/random.h"
#include "kerf/op.h"

/* Writes `count` scalars of a dtype that is floating and real. Any op has such arguments. */
void kerf_hard_arguments(const kerf_op *op, kerf_dtype dtype, kerf_random random, uint64_t *bits,
                         int64_t count);

#endif
