/* What becomes of the scalars that fail the first comparison of a check: they get a measured
 * tolerance, and those that fail it are reported. The doubts last until the next comparison. */
#ifndef KERF_CHECK_DOUBTS_H
#define KERF_CHECK_DOUBTS_H

#include "harness/check/spread.h"

typedef struct {
    kerf_step *step;
    const kerf_check_kernel *kernel;
    const kerf_expected *expected;
    kerf_verdict *verdict;
    bool special; /* some input may hold NaN */
    int64_t judged, informative, zeros;
    kerf_doubt *doubts;
    size_t doubt_count;
} kerf_judgement;

/* Makes the verdict a mismatch if one is wrong. */
void kerf_settle_doubts(kerf_judgement *j);

/* Adds the scalars of one output from `first` up to `end`, if it has one element for each input. */
void kerf_judgement_add_to_curve(const kerf_judgement *j, int tensor, int64_t first, int64_t end,
                                 bool right);

#endif
