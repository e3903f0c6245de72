/* f32, with the CPU flushing subnormal operands and results to zero. */
#define NAME "variants-flush"
#define DTYPE KERF_F32
#define SMALLEST_NORMAL 0x1p-126F
#define FLUSHES true

typedef float real;

#include "native.h"

#include "kernels.inc"
