/* Puts a case's tensors into guarded memory, and afterwards finds out what the kernel changed.
 * A stage's memory is mapped once and lasts as long as the process. */
#ifndef KERF_MEMORY_STAGE_H
#define KERF_MEMORY_STAGE_H

#include "harness/memory/arena.h"

typedef struct {
    kerf_geometry geometry; /* its tensors have their data */
    /* Dense and row-major, by tensor: the inputs as they were, and the outputs as they came. */
    uint64_t *bits[KERF_MAX_TENSORS];
    double *values[KERF_MAX_TENSORS];
    uint64_t *results[KERF_MAX_TENSORS];
    uint64_t prefill[KERF_MAX_TENSORS];           /* the scalar that an output held before */
    const kerf_buffer *buffers[KERF_MAX_TENSORS]; /* NULL for an output that is in place */
    uint8_t *images[KERF_MAX_TENSORS];            /* what each buffer and its margins should hold */
} kerf_stage;

bool kerf_stage_init(kerf_stage *stage, kerf_error *error);

/* The case must be valid. `canary` stands in for its own. */
void kerf_stage_set(kerf_stage *stage, const kerf_case *it, kerf_canary canary,
                    const kerf_contract *contract);

/* Reads the outputs into `results`. False, with the place, if anything else changed; for an input's
 * own element the side is KERF_INSIDE. */
bool kerf_stage_collect(kerf_stage *stage, const kerf_case *it, kerf_location *damage);

#endif
