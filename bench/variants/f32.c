/* f32 throughout. */
#define NAME "variants-f32"
#define DTYPE KERF_F32
#define SMALLEST_NORMAL 0x1p-126F
#define FLUSHES false

typedef float real;

#include "native.h"

#include "kernels.inc"
