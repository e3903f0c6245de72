/* Where a check's reference gives NaN from ordinary inputs, and the kernel a number. Over a whole
 * region, as for the root of a negative number, the NaN is the function's result. At a point such
 * as 0/0, or after the reference has left the range of its floats, it is an accident that a right
 * kernel may well avoid. */
#ifndef KERF_CHECK_NANS_H
#define KERF_CHECK_NANS_H

#include "harness/check/spread.h"

/* Of the doubts with `nan_may_be_accident`, allows anything for those where it is one. */
void kerf_excuse_accidental_nans(kerf_step *step, kerf_doubt *doubts, size_t count);

#endif
