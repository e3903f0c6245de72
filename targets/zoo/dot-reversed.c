/* A complex dot product whose path for contiguous vectors also takes an increment of -1 in x. */
#include "targets/zoo/zoo.h"

typedef struct {
    double real, imaginary;
} number;

static number dot(int64_t n, const number *x, int64_t incx, const number *y, int64_t incy)
{
    number sum = {0};
    for (int64_t i = 0; i < n; i++) {
        const number a = x[i * incx];
        const number b = y[i * incy];
        sum.real += a.real * b.real - a.imaginary * b.imaginary;
        sum.imaginary += a.real * b.imaginary + a.imaginary * b.real;
    }
    return sum;
}

static kerf_status run(const kerf_call *call)
{
    const number *x = kerf_data(call, "x");
    const number *y = kerf_data(call, "y");
    number *result = kerf_data(call, "result");
    const int64_t n = kerf_int(call, "n");
    const int64_t incx = stride_of(call, "x", 0);
    const int64_t incy = stride_of(call, "y", 0);
    const bool contiguous = (FIXED ? incx : llabs(incx)) == 1 && incy == 1;
    *result = contiguous ? dot(n, x, 1, y, 1) : dot(n, x, incx, y, incy);
    return KERF_OK;
}

ZOO_KERNEL("zdotu", "dot", KERF_C128, .layouts = "x=step|reversed y=step|reversed", .run = run);
