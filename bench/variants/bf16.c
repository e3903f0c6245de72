/* bf16 storage and an f32 accumulator. */
#define NAME "variants-bf16"
#define DTYPE KERF_BF16
#define SMALLEST_NORMAL 0x1p-126F
#define FLUSHES false

typedef float real;

#include <math.h>
#include <stdint.h>

typedef uint16_t stored;

typedef union {
    real value;
    uint32_t bits;
} word;

static real widen(stored bits)
{
    return (word){.bits = (uint32_t)bits << 16}.value;
}

static stored narrow(real value)
{
    const uint32_t bits = (word){value}.bits;
    return isnan(value) ? 0x7fc0 : (stored)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

#include "kernels.inc"
