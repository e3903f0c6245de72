/* Holds many results against a slice of the reference at once. */
#ifndef KERF_ORACLE_SLICES_H
#define KERF_ORACLE_SLICES_H

#include "harness/oracle/tolerance.h"

/* A bound of less than a value over this refuses that value scaled by 1.1, in any dtype that can.
 */
enum { KERF_TIGHT = 16 };

typedef struct {
    bool all_passed;
    int64_t informative; /* of those that passed: a spoiled value would not have */
    int64_t zeros;       /* and those of them for which the reference asks for 0 */
    double worst;        /* their largest error, as a share of what they may have */
} kerf_slice_tally;

/* Adds the contract's absolute and relative error to the bounds, a little short of kerf_widened. */
void kerf_slice_widen(const kerf_slice *slice, const kerf_contract *contract);

/* Sets each of the slice's `alternatives` to 0 if its result passes. One with the bits `prefill`
 * does not. `values` is room for as many numbers as the slice has. */
kerf_slice_tally kerf_slice_check(const kerf_slice *slice, const kerf_tolerance *tolerance,
                                  const uint64_t *results, uint64_t prefill, double *values);

#endif
