/* A tolerance for a function that kerf does not know, from how far its results spread when its
 * roundings go another way and its inputs move. docs/checks.md gives the method. */
#ifndef KERF_CHECK_SPREAD_H
#define KERF_CHECK_SPREAD_H

#include "harness/check/sides.h"

/* The allowed error is this many times the spread, which is at least one rounding. */
enum { KERF_SPREAD_FACTOR = 32 };

/* An output scalar that the kernel has too far from the reference's for the tolerance so far. */
typedef struct {
    int tensor;
    int64_t scalar;
    double value, got;        /* an infinity counts as the largest number */
    double stated;            /* what is allowed without measuring */
    double allowed;           /* in all; infinite where the reference is unstable */
    bool measured;            /* false if its tolerance is final */
    bool unwritten;           /* where the reference gives NaN; no tolerance allows that */
    bool nan_may_be_accident; /* see nans.h */

    /* The changes that were seen, each scaled to one rounding. */
    double rounded, nudged, shaken, stirred;
    double last_offset; /* of the latest run, from `value` */
    bool saturates;     /* a step of a narrow input changes it too much for that to scale down */
    bool mixes;         /* it depends on inputs at several positions */
    int64_t terms;      /* at most about so many */
} kerf_doubt;

static inline bool kerf_is_settled(const kerf_doubt *doubt)
{
    return isinf(doubt->allowed) || fabs(doubt->got - doubt->value) <= doubt->allowed;
}

/* One that would leave the range goes the other way, and further, so that a pair still differs. */
double kerf_moved_within(const kerf_values *range, double value, double change);

/* As kerf_rerun_reference, and again without the varied parameters if the body refuses those. */
int kerf_rerun_varied(kerf_step *step, kerf_variation variation, kerf_scalars *outputs);

/* The relative error of one rounding on the way to an output of that dtype. */
double kerf_working_unit(const kerf_step *step, kerf_dtype scalar);

/* In judge.c. Those of the step's results, which last until the next are judged. */
kerf_doubt *kerf_find_doubts(kerf_step *step, size_t *count);

/* Widens `allowed` of those that are `measured`, until all are settled or the runs are over. */
void kerf_measure_spread(kerf_step *step, kerf_doubt *doubts, size_t count);

#endif
