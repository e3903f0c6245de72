#include "reference/estimates/rough.h"

#include "reference/ops/avg_pool.c" /* NOLINT(bugprone-suspicious-include) */

KERF_ESTIMATOR(avg_pool1d, 3)
KERF_ESTIMATOR(avg_pool2d, 4)
KERF_ESTIMATOR(avg_pool3d, 5)
