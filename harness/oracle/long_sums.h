/* How far off a long sum is, where its bound allows almost anything. */
#ifndef KERF_ORACLE_LONG_SUMS_H
#define KERF_ORACLE_LONG_SUMS_H

#include "harness/memory/stage.h"

enum { KERF_LONG_SUM = 1 << 14 }; /* terms */

/* The relative error of the output's first element, beyond its last rounding. 0 if its terms
 * cancel, or if it is no real number. */
double kerf_long_sum_error(const kerf_reference *reference, const kerf_stage *stage);

#endif
