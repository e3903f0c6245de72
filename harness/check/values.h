/* The values that a check's body asks for. */
#ifndef KERF_CHECK_VALUES_H
#define KERF_CHECK_VALUES_H

#include "harness/check/model.h"

/* False if the dtype has none in the range, which `values` then holds as it was stated. */
bool kerf_values_of(kerf_dtype dtype, const kerf_buffer_options *options, kerf_values *values);

/* The values of an input where no default applies: all in the range that is stated, and NaN if it
 * is `special` or none is. `drawn` is a run's, by draw. */
kerf_values kerf_all_values(const kerf_check_model *model, int draw, const kerf_drawn *drawn);

uint64_t kerf_hash_values(const kerf_values *values);

#endif
