/* Kernels in the styles that people ship, for bench/styles.py. Those named right_* are correct by
 * what their authors would state, and those named wrong_* are not. Each file is one plugin. */
#ifndef KERF_BENCH_STYLES_H
#define KERF_BENCH_STYLES_H

#include <kerf/target.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A file lists its kernels as X(name, function, op, dtype, other fields of the kernel). */
#define AS_NUMBER(name, ...) name,
#define AS_KERNEL(name, function, ...) \
    {#name, __VA_ARGS__, .run = (function), .context = &(const int){name}},
#define PLUGIN(name, list)                                  \
    static const kerf_kernel kernels[] = {list(AS_KERNEL)}; \
    const kerf_target kerf_plugin = {KERF_ABI_VERSION, name, kernels, KERF_COUNT_OF(kernels)};

static inline int style_of(const kerf_call *call)
{
    return *(const int *)kerf_context(call);
}

static inline uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Keeps so many bits of the fraction, rounding to nearest. */
static inline float narrowed(float value, int kept)
{
    const int cut = 23 - kept;
    const uint32_t bits = bits_of(value);
    return isnan(value)
               ? value
               : from_bits((bits + (1U << (cut - 1)) - 1 + (bits >> cut & 1)) >> cut << cut);
}

/* For tensors of f32 or bf16. */
static inline float load(const kerf_tensor *tensor, int64_t at)
{
    return tensor->dtype == KERF_F32
               ? ((const float *)tensor->data)[at]
               : from_bits((uint32_t)((const uint16_t *)tensor->data)[at] << 16);
}

static inline void store(const kerf_tensor *tensor, int64_t at, float value)
{
    if (tensor->dtype == KERF_F32)
        ((float *)tensor->data)[at] = value;
    else
        ((uint16_t *)tensor->data)[at] =
            isnan(value) ? 0x7fc0 : (uint16_t)(bits_of(narrowed(value, 7)) >> 16);
}

#endif
