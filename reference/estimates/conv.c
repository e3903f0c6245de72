#include "reference/estimates/rough.h"

#include "reference/ops/conv.c" /* NOLINT(bugprone-suspicious-include) */

KERF_ESTIMATOR(conv1d, 3)
KERF_ESTIMATOR(conv2d, 4)
KERF_ESTIMATOR(conv3d, 5)
