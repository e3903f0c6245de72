/* Keeping a case's values inside the domain that a contract states. All types are plain values. */
#ifndef KERF_CASE_INPUT_RANGE_H
#define KERF_CASE_INPUT_RANGE_H

#include "kerf/contract.h"

/* Where `limited` is set, every input of the case's dtype lies in min..max, and none is NaN. */
typedef struct {
    bool limited;
    double min, max;
} kerf_input_range;

/* With both ends on values of the dtype. min > max if the dtype has none in the range. */
kerf_input_range kerf_input_range_of(const kerf_contract *contract, kerf_dtype dtype);
kerf_input_range kerf_input_range_on(kerf_input_range range, kerf_dtype dtype);

/* A scalar that lies inside is left as it is. Any other goes to an end, or to some place inside. */
uint64_t kerf_fold_into_range(kerf_input_range range, kerf_dtype dtype, uint64_t bits);

#endif
