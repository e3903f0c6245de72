/* Three kernels, each beside its plain twin. */
#ifndef KERNELS_H
#define KERNELS_H

#include <stddef.h>
#include <stdint.h>

/* sum += x. Then q is the RMS-normalized sum in units of 1/32. */
void add_rms_quant_c(int64_t n, const float *x, float *sum, float eps, int8_t *q);
void add_rms_quant_avx2(int64_t n, const float *x, float *sum, float eps, int8_t *q);

/* The sum of absolute differences of two 8x8 blocks. */
int sad8x8_c(const uint8_t *a, ptrdiff_t a_stride, const uint8_t *b, ptrdiff_t b_stride);
int sad8x8_sse2(const uint8_t *a, ptrdiff_t a_stride, const uint8_t *b, ptrdiff_t b_stride);
int sad8x8_avx2(const uint8_t *a, ptrdiff_t a_stride, const uint8_t *b, ptrdiff_t b_stride);

/* 32 values, each `scale` times its code. The scale is an f16. */
typedef struct {
    uint16_t scale;
    int8_t codes[32];
} block_q8_0;

void quantize_q8_0(const float *x, block_q8_0 *blocks, int64_t count);
float dot_q8_0_c(int64_t count, const block_q8_0 *x, const block_q8_0 *y);
float dot_q8_0_avx2(int64_t count, const block_q8_0 *x, const block_q8_0 *y);

#endif
