#include "reference/estimates/rough.h"

#include "reference/ops/gemm.c" /* NOLINT(bugprone-suspicious-include) */

KERF_ESTIMATOR(gemm, 2)
