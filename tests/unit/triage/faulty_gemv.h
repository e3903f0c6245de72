/* A gemv with faults that can be switched on one by one. It needs only the public headers, so a
 * plugin can offer it to another version of kerf. */
#ifndef KERF_TESTS_FAULTY_GEMV_H
#define KERF_TESTS_FAULTY_GEMV_H

#include "kerf/target.h"

#include <math.h>

typedef enum {
    PAST_A_BLOCK = 1 << 0,   /* wrong if n > 40 */
    IN_A_TAIL = 1 << 1,      /* wrong if n mod 8 = 3 */
    READS_PAST_X = 1 << 2,   /* 3 elements past it, if m >= 2 */
    DROPS_BETA = 1 << 3,     /* takes it for 0 */
    DROPS_NAN = 1 << 4,      /* takes one in x for 0 */
    DROPS_SIGN = 1 << 5,     /* of a */
    IGNORES_GAPS = 1 << 6,   /* between the rows of a */
    NEEDS_ALIGNED = 1 << 7,  /* wrong unless x lies at a multiple of 8 bytes */
    AFTER_A_LONGER = 1 << 8, /* wrong if the operator's last call had a larger n */
    IN_A_POOL = 1 << 9       /* wrong with 3 threads or more */
} gemv_fault;

static unsigned gemv_faults;
static int64_t gemv_last_n;

static inline bool gemv_has(gemv_fault fault)
{
    return gemv_faults & fault;
}

static inline bool gemv_is_off(const kerf_call *call)
{
    const int64_t n = kerf_int(call, "n");
    return (gemv_has(PAST_A_BLOCK) && n > 40) || (gemv_has(IN_A_TAIL) && n % 8 == 3) ||
           (gemv_has(NEEDS_ALIGNED) && (uintptr_t)kerf_data(call, "x") % 8 != 0) ||
           (gemv_has(AFTER_A_LONGER) && gemv_last_n > n) ||
           (gemv_has(IN_A_POOL) && kerf_pool_threads(call) >= 3);
}

static inline double gemv_row(const kerf_call *call, int64_t row)
{
    const kerf_tensor *a = kerf_tensor_of(call, "a");
    const kerf_tensor *x = kerf_tensor_of(call, "x");
    const int64_t stride = gemv_has(IGNORES_GAPS) ? a->shape[1] : a->strides[0];
    double sum = 0;
    for (int64_t i = 0; i < a->shape[1]; i++) {
        const double left = ((const float *)a->data)[row * stride + i];
        const double right = ((const float *)x->data)[i * x->strides[0]];
        sum += (gemv_has(DROPS_SIGN) ? fabs(left) : left) *
               (gemv_has(DROPS_NAN) && isnan(right) ? 0 : right);
    }
    return sum;
}

static inline kerf_status gemv_run(const kerf_call *call)
{
    const int64_t m = kerf_int(call, "m");
    const int64_t n = kerf_int(call, "n");
    const double beta = gemv_has(DROPS_BETA) ? 0 : kerf_scalar(call, "beta");
    const kerf_tensor *x = kerf_tensor_of(call, "x");
    float *y = kerf_data(call, "y");
    if (gemv_has(READS_PAST_X) && m >= 2)
        (void)((const volatile float *)x->data)[(n - 1) * x->strides[0] + 3];
    for (int64_t row = 0; row < m; row++)
        y[row] = (float)(gemv_row(call, row) + (beta == 0 ? 0 : beta * y[row]) + gemv_is_off(call));
    gemv_last_n = n;
    return KERF_OK;
}

static inline kerf_status gemv_create(const kerf_call *call, void **instance)
{
    (void)call;
    gemv_last_n = 0;
    *instance = &gemv_last_n;
    return KERF_OK;
}

static const kerf_kernel faulty_gemv = {"gemv",
                                        "gemv",
                                        KERF_F32,
                                        .takes = "beta n=1..",
                                        .layouts = "a=rows x=step",
                                        .contract = {.thread_pool = true},
                                        .run = gemv_run,
                                        .create = gemv_create,
                                        .varies = "m n beta a x y"};

#endif
