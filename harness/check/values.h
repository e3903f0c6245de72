/* The values that a check's inputs take. */
#ifndef KERF_CHECK_VALUES_H
#define KERF_CHECK_VALUES_H

#include "harness/check/model.h"

/* False if the dtype has none in the range, which `values` then holds as it was stated. */
bool kerf_values_of(kerf_dtype dtype, const kerf_buffer_options *options, kerf_values *values);

/* The values of an input where no default applies: all in the range that is stated, and NaN if it
 * is `special` or none is. `drawn` is a run's, by draw. */
kerf_values kerf_all_values(const kerf_check_model *model, int draw, const kerf_drawn *drawn);

uint64_t kerf_hash_values(const kerf_values *values);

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
