/* Puts the tensors of one call into guarded memory, and afterwards finds out what the kernel
 * changed. A stage's memory is mapped once and lasts as long as the process. */
#ifndef KERF_MEMORY_STAGE_H
#define KERF_MEMORY_STAGE_H

#include "harness/memory/arena.h"
#include "harness/memory/plan.h"

enum { KERF_MOST_RUNS = 12 };

/* The output elements that are judged, as runs of row-major positions. */
typedef struct {
    int count;
    struct kerf_run {
        int64_t first, length;
    } runs[KERF_MOST_RUNS];
} kerf_sample;

typedef struct {
    int bank;
    kerf_plan plan; /* its tensors have their data */
    /* Dense and row-major, by tensor: the inputs as they were. A check has no `values`. */
    const uint64_t *bits[KERF_MAX_TENSORS];
    const double *values[KERF_MAX_TENSORS];
    /* The outputs as they came, run after run. Only a tiled case has less than the whole. */
    kerf_sample samples[KERF_MAX_TENSORS];
    uint64_t *results[KERF_MAX_TENSORS];
    bool sampled;                                 /* as in the case */
    uint64_t prefill[KERF_MAX_TENSORS];           /* the scalar that an output held before */
    const kerf_buffer *buffers[KERF_MAX_TENSORS]; /* NULL for one whose memory is another's */
    struct kerf_room {
        uint64_t *bits;
        double *values;
        uint8_t *tile; /* what a tiled tensor repeats */
    } rooms[KERF_MAX_TENSORS];
} kerf_stage;

typedef struct {
    kerf_canary canary; /* stands in for the case's own */
    const kerf_contract *contract;
    const kerf_geometry *geometry; /* or NULL for the case's own */
    /* Tensors that lie on another stage already, one bit each. */
    uint32_t borrowed;
    const kerf_stage *lender;
    bool keeps_bits; /* the inputs are the stage's `bits` as they stand, and not the case's */
} kerf_staging;

bool kerf_stage_init(kerf_stage *stage, int bank, kerf_error *error);

/* The case must be valid. False if the system will not map a huge one. */
bool kerf_stage_set(kerf_stage *stage, const kerf_case *it, const kerf_staging *staging);

/* Changes one input scalar, after kerf_stage_set. */
void kerf_stage_poke(kerf_stage *stage, int tensor, int64_t scalar, uint64_t bits);

/* Lifts ASan's poison from a stage that will not be collected. */
void kerf_stage_unpoison(const kerf_stage *stage);

/* Reads the outputs into `results`. False, with the place, if anything else changed, or with
 * `outputs_too` if anything did; for a tensor's own element the side is KERF_INSIDE. Afterwards a
 * tensor with gaps no longer holds its elements. */
bool kerf_stage_collect(kerf_stage *stage, const kerf_case *it, bool outputs_too,
                        kerf_location *damage);

/* Quicker than collecting and setting again: copies the outputs to those of `outputs` that are not
 * NULL, and makes them as they were. It does not look into the gaps of inputs. False, with nothing
 * done, if anything else has changed or the stage is not of the simplest kind. */
bool kerf_stage_rewind(kerf_stage *stage, const kerf_case *it, uint64_t *const *outputs);

#endif
