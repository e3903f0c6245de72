/* The kernels whose testing is timed, besides OpenBLAS's: XNNPACK's convolution, and three plain
 * loops. kerf calls them through `kerf_plugin`, and the hand-written loops call them directly. */
#ifndef KERF_BENCH_KERNELS_H
#define KERF_BENCH_KERNELS_H

#include "kerf/target.h"

/* NHWC, and the weights OHWI. */
typedef struct {
    int batch, inputs, outputs;
    int size[2], kernel[2], stride[2], begin[2], end[2];
} conv_sizes;

bool conv2d(const conv_sizes *s, const float *input, const float *weight, float *output);
void softmax(int64_t rows, int64_t length, const float *input, float *output);
void exponentials(int64_t count, const float *input, float *output);
void add(int64_t count, const float *a, const float *b, float *output);

#endif
