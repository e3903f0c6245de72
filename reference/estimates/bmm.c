#include "reference/estimates/rough.h"

#include "reference/ops/bmm.c" /* NOLINT(bugprone-suspicious-include) */

KERF_ESTIMATOR(bmm, 3)
