/* The values that a check's inputs take. */
#ifndef KERF_CASE_VALUES_H
#define KERF_CASE_VALUES_H

#include "harness/case/case.h"

/* The values of an input: those in min..max but the ones between 0 and `smallest` in magnitude. */
typedef struct {
    double min, max, smallest;
    bool nan;
} kerf_values;

/* An end that is NaN takes its default. False if the dtype has none in the range, which `values`
 * then holds as it was stated. */
bool kerf_values_between(kerf_dtype scalar, double min, double max, bool special,
                         kerf_values *values);

/* Leaves the scalars that are among the values, and moves each other one to some that is. Stored
 * cases depend on where. */
void kerf_fold_values(const kerf_values *values, kerf_dtype scalar, uint64_t *bits, int64_t count);

/* kerf_encode, and quick for the usual dtypes. An integer must be in range. */
static inline uint64_t kerf_encode_quickly(kerf_dtype scalar, double value)
{
    const union {
        double value;
        uint64_t bits;
    } wide = {value};
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)value};
    return scalar == KERF_F32   ? narrow.bits
           : scalar == KERF_F64 ? wide.bits
                                : kerf_encode(scalar, value);
}

#endif
