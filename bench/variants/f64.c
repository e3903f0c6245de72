/* f64 throughout. */
#define NAME "variants-f64"
#define DTYPE KERF_F64
#define SMALLEST_NORMAL 0x1p-1022
#define FLUSHES false

typedef double real;

#include "native.h"

#include "kernels.inc"
