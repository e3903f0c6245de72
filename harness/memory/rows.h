/* Moves scalars between a tensor's memory and dense, row-major lists of their bits. `memory` is the
 * tensor's lowest byte. */
#ifndef KERF_MEMORY_ROWS_H
#define KERF_MEMORY_ROWS_H

#include "harness/case/case.h"

void kerf_scatter(const kerf_geometry *geometry, int tensor, const uint64_t *bits, uint8_t *memory);
void kerf_gather(const kerf_geometry *geometry, int tensor, const uint8_t *memory, uint64_t *bits);

/* Likewise for `count` scalars of `width` bytes that lie side by side. */
void kerf_pack(const uint64_t *bits, int64_t count, size_t width, uint8_t *memory);
void kerf_unpack(const uint8_t *memory, int64_t count, size_t width, uint64_t *bits);

void kerf_decode_all(kerf_dtype dtype, const uint64_t *bits, double *values, int64_t count);

/* Whether the byte at `offset` belongs to an element, and not to a gap. */
bool kerf_is_element(const kerf_geometry *geometry, int tensor, int64_t offset);

void kerf_unpoison_elements(const kerf_geometry *geometry, int tensor, const uint8_t *memory);

static inline size_t kerf_scalar_size(kerf_dtype dtype)
{
    return kerf_format_of(kerf_format_of(dtype)->scalar)->size;
}

#endif
