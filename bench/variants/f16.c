/* f16 storage and an f32 accumulator. */
#define NAME "variants-f16"
#define DTYPE KERF_F16
#define SMALLEST_NORMAL 0x1p-126F
#define FLUSHES false

typedef float real;

#include <immintrin.h>
#include <stdint.h>

typedef uint16_t stored;

__attribute__((target("f16c"))) static real widen(stored bits)
{
    return _cvtsh_ss(bits);
}

__attribute__((target("f16c"))) static stored narrow(real value)
{
    return _cvtss_sh(value, _MM_FROUND_TO_NEAREST_INT);
}

#include "kernels.inc"
