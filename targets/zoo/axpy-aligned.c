/* An axpy in assembly that needs aligned vectors. It peels elements off until y is aligned, and
 * takes it that x then is too. */
#include "targets/zoo/zoo.h"

enum { LANES = 4 };
typedef float floats __attribute__((vector_size(LANES * sizeof(float))));

#if FIXED
#define LOAD_X "movups"
#else
#define LOAD_X "movaps"
#endif

static kerf_status run(const kerf_call *call)
{
    const float *x = kerf_data(call, "x");
    float *y = kerf_data(call, "y");
    const int64_t n = kerf_int(call, "n");
    const float alpha = (float)kerf_scalar(call, "alpha");
    if (alpha == 0)
        return KERF_OK;
    const floats factor = {alpha, alpha, alpha, alpha};
    int64_t i = 0;
    for (; i < n && (uintptr_t)(y + i) % sizeof(floats) != 0; i++)
        y[i] += alpha * x[i];
    for (; i + LANES <= n; i += LANES)
        __asm__ volatile(LOAD_X " (%0), %%xmm7\n"
                                "mulps %2, %%xmm7\n"
                                "addps (%1), %%xmm7\n"
                                "movaps %%xmm7, (%1)"
                         :
                         : "r"(x + i), "r"(y + i), "x"(factor)
                         : "xmm7", "memory");
    for (; i < n; i++)
        y[i] += alpha * x[i];
    return KERF_OK;
}

ZOO_KERNEL("saxpy", "axpy", KERF_F32, .run = run);
