/* The memory of a huge case's vast tensors, which is mapped for that case alone. A far tensor lies
 * in memory that costs only the pages that are touched. A tiled one is one tile, mapped many times.
 */
#ifndef KERF_MEMORY_VAST_H
#define KERF_MEMORY_VAST_H

#include "harness/memory/stage.h"

/* Whether this lane has the addresses. */
bool kerf_vast_available(void);

/* Chooses the elements of an output that are judged in a tiled case. */
void kerf_vast_sample(const kerf_geometry *geometry, int tensor, kerf_sample *sample);

/* An input's scalars must be in its room. False if the system will not map it. */
bool kerf_vast_place(kerf_stage *stage, const kerf_case *it, int tensor,
                     const kerf_contract *contract);

/* As kerf_stage_collect, for one tensor. Its gaps are not checked. */
bool kerf_vast_collect(kerf_stage *stage, const kerf_case *it, int tensor, kerf_location *damage);

/* Unmaps all that was placed. */
void kerf_vast_release(void);

#endif
