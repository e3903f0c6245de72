/* The memory of a huge case's large tensors, which is mapped for that case alone. A far tensor lies
 * in memory that costs only the pages that are touched. A tiled one is one tile, mapped many times.
 */
#ifndef KERF_MEMORY_LARGE_H
#define KERF_MEMORY_LARGE_H

#include "harness/memory/stage.h"

/* Whether this lane has the addresses. */
bool kerf_large_available(void);

/* Chooses the elements of an output that are judged in a tiled case. */
void kerf_large_sample(const kerf_geometry *geometry, int tensor, kerf_sample *sample);

/* An input's scalars must be in its room. False if the system will not map it. */
bool kerf_large_place(kerf_stage *stage, const kerf_case *it, int tensor,
                      const kerf_contract *contract);

/* As kerf_stage_collect, for one tensor. Its gaps are not checked. */
bool kerf_large_collect(kerf_stage *stage, const kerf_case *it, int tensor, kerf_location *damage);

/* Unmaps all that was placed. */
void kerf_large_release(void);

#endif
