/* Dot products with a row of blocks. docs/ops/quantized.md derives the bound. `weight` is the row's
 * first byte, and `length` its number of values. */
#ifndef KERF_REFERENCE_BLOCK_PRODUCT_H
#define KERF_REFERENCE_BLOCK_PRODUCT_H

#include "reference/families/block_formats.h"

/* With a row of blocks in the format's partner. */
kerf_real kerf_dot_of_blocks(const kerf_reference *reference, const uint64_t *weight,
                             const uint64_t *input, int64_t length);

/* With a row of finite numbers, which `quantize` first rounds to the format's partner. */
kerf_real kerf_dot_with_blocks(const kerf_reference *reference, const uint64_t *weight,
                               const double *input, int64_t length, bool quantize);

#endif
