/* Holds many results against a slice of the reference at once. */
#ifndef KERF_ORACLE_SLICES_H
#define KERF_ORACLE_SLICES_H

#include "kerf/op.h"

typedef struct {
    bool all_passed;
    int64_t informative; /* of those that passed: the reference asks for more than zero */
    double worst;        /* their largest error, as a share of what they may have */
} kerf_slice_tally;

/* Sets each of the slice's `alternatives` to 0 if its result passes. One with the bits `prefill`
 * does not. `values` is room for as many numbers as the slice has. */
kerf_slice_tally kerf_slice_check(const kerf_slice *slice, const kerf_contract *contract,
                                  kerf_dtype dtype, const uint64_t *results, uint64_t prefill,
                                  double *values);

#endif
