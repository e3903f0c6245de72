/* The three kernels whose testing is timed: OpenBLAS's gemm, and XNNPACK's convolution and average
 * pooling. kerf calls them through `kerf_plugin`, and the hand-written loop calls them directly. */
#ifndef KERF_BENCH_KERNELS_H
#define KERF_BENCH_KERNELS_H

#include "kerf/target.h"

/* Row-major. */
typedef struct {
    bool trans_a, trans_b;
    int m, n, k, lda, ldb, ldc;
    float alpha, beta;
} gemm_sizes;

/* NHWC, and the weights OHWI. Pooling has one group, and as many outputs as inputs. */
typedef struct {
    int batch, groups, inputs, outputs;
    int size[2], out[2], kernel[2], stride[2], dilation[2], begin[2], end[2];
} window_sizes;

gemm_sizes gemm_sizes_of(const kerf_call *call);
window_sizes window_sizes_of(const kerf_call *call, bool pooling);

void gemm(const gemm_sizes *s, const float *a, const float *b, float *c);
bool conv2d(const window_sizes *s, const float *input, const float *weight, float *output);
bool avg_pool2d(const window_sizes *s, const float *input, float *output);

#endif
