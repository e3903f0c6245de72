/* Each file in kernels/ is compiled once for each instruction set, and defines these. */
#ifndef KERF_TARGETS_SIMD_KERNELS_H
#define KERF_TARGETS_SIMD_KERNELS_H

#include "kerf/target.h"

typedef kerf_status simd_adapter(const kerf_call *call);

#define SIMD_DECLARE(isa)                                                                  \
    simd_adapter gemm_##isa, conv2d_##isa, pad_##isa, softmax_##isa, exp_##isa, sum_##isa, \
        cast_##isa

SIMD_DECLARE(avx2);
SIMD_DECLARE(avx512);

#endif
