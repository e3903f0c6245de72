/* Keeps the fills that have a recurring seed, so that each is computed once. It changes no value.
 * The cache is global, and lasts as long as the process. */
#ifndef KERF_MEMORY_FILL_CACHE_H
#define KERF_MEMORY_FILL_CACHE_H

#include "harness/memory/plan.h"

/* Points to an input's scalars as kerf_fill gives them, and to their values. They last until the
 * next call for this tensor. False if they are not of a kind that is kept. */
bool kerf_cached_fill(const kerf_case *it, int tensor, const kerf_walk *walk, const uint64_t **bits,
                      const double **values);

#endif
