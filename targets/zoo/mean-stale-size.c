/* An operator for the mean of a vector, which keeps the divisor of the length that it was made for.
 */
#include "targets/zoo/zoo.h"

typedef struct {
    double divisor;
} averager;

static kerf_status create(const kerf_call *call, void **instance)
{
    averager *op = malloc(sizeof *op);
    if (!op)
        return KERF_UNSUPPORTED;
    op->divisor = (double)count_of(call, "input");
    *instance = op;
    return KERF_OK;
}

static kerf_status run(const kerf_call *call)
{
    averager *op = kerf_instance(call);
    const double *in = kerf_data(call, "input");
    const int64_t count = count_of(call, "input");
    if (FIXED)
        op->divisor = (double)count;
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += in[i];
    *(double *)kerf_data(call, "output") = sum / op->divisor;
    return KERF_OK;
}

ZOO_KERNEL("mean_f64", "mean", KERF_F64, .takes = "rank=1 shape=1..", .contract = {.narrow = true},
           .create = create, .destroy = free, .varies = "shape input output", .run = run);
