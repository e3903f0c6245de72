/* Keeps the fills that have a recurring seed, so that each is computed once. It changes no value.
 * The cache is global, and lasts as long as the process. */
#ifndef KERF_MEMORY_FILL_CACHE_H
#define KERF_MEMORY_FILL_CACHE_H

#include "harness/memory/stage.h"

/* What an op's `constrain` does to this input, where that is the same for each scalar. */
typedef struct {
    uint64_t hash; /* of the context */
    void (*apply)(const void *context, kerf_dtype scalar, uint64_t *bits, int64_t count);
    const void *context;
} kerf_fill_constraint;

/* Points to an input's scalars as kerf_fill gives them, and to their values. They last until the
 * next call for this tensor. False if they are not of a kind that is kept. `constraint` may be
 * NULL, and with one there are no values. */
bool kerf_cached_fill(const kerf_stage *stage, const kerf_case *it, int tensor,
                      const kerf_fill_constraint *constraint, const uint64_t **bits,
                      const double **values);

#endif
