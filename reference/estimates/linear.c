#include "reference/estimates/rough.h"

#include "reference/ops/linear.c" /* NOLINT(bugprone-suspicious-include) */

KERF_ESTIMATOR(linear, 2)
