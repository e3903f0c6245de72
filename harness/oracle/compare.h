/* Holds a kernel's outputs against the reference. */
#ifndef KERF_ORACLE_COMPARE_H
#define KERF_ORACLE_COMPARE_H

#include "harness/memory/stage.h"
#include "harness/protocol/verdict.h"

/* An element that still holds its prefill where the reference does not ask for those bits. The
 * kernel either skipped it or computed them by chance. */
typedef struct {
    int tensor; /* -1 if there is none */
    int64_t scalar;
    char element[128];
} kerf_suspect;

enum { KERF_MOST_PRECOMPUTED = 1 << 14 };

/* The reference for a case's first output, worked out while a device is still busy with it. */
typedef struct {
    bool made;
    kerf_real reals[KERF_MOST_PRECOMPUTED];
} kerf_precomputed;

/* Makes one, if that output is real, not too large, and has no quicker reference. The case must not
 * be huge. */
void kerf_precompute(kerf_reference *reference, kerf_precomputed *precomputed);

/* Judges the stage's samples of each output. Makes the verdict a mismatch if any element is wrong,
 * and otherwise sets only `trivial`, `worst` and `long_sum_error`. */
void kerf_compare(kerf_reference *reference, const kerf_precomputed *precomputed,
                  const kerf_stage *stage, kerf_verdict *verdict, kerf_suspect *suspect);

/* Holds the stage's outputs against `earlier` ones of the same call, by tensor. Makes the verdict
 * nondeterministic if a value differs. */
void kerf_compare_repeat(const kerf_op *op, const kerf_stage *stage, const uint64_t *const *earlier,
                         kerf_verdict *verdict);

#endif
