/* The sums of a dense matrix. It walks the rows up to a number of elements that is an int. */
#include "targets/zoo/zoo.h"

enum { LANES = 32 };
typedef float floats __attribute__((vector_size(LANES * sizeof(float)), aligned(4)));

static float sum_row(const float *row, int64_t length)
{
    floats sums = {0};
    int64_t i = 0;
    for (; i + LANES <= length; i += LANES)
        sums += *(const floats *)(row + i);
    float sum = 0;
    for (int lane = 0; i > 0 && lane < LANES; lane++)
        sum += sums[lane];
    for (; i < length; i++)
        sum += row[i];
    return sum;
}

static void add_row(float *out, const float *row, int64_t length)
{
    int64_t i = 0;
    for (; i + LANES <= length; i += LANES)
        *(floats *)(out + i) += *(const floats *)(row + i);
    for (; i < length; i++)
        out[i] += row[i];
}

static kerf_status run(const kerf_call *call)
{
    const float *in = kerf_data(call, "input");
    float *out = kerf_data(call, "output");
    const int64_t *keep = kerf_ints(call, "keep");
    const int64_t columns = last_size(call, "input");
    const int64_t count = FIXED ? count_of(call, "input") : (int)count_of(call, "input");
    memset(out, 0, (size_t)count_of(call, "output") * sizeof *out);
    for (int64_t start = 0; start < count; start += columns) {
        if (keep[1])
            add_row(out, in + start, columns);
        else
            *out += sum_row(in + start, columns);
        if (keep[0])
            out += keep[1] ? columns : 1;
    }
    return KERF_OK;
}

ZOO_KERNEL("sum_f32", "sum", KERF_F32, .takes = "rank=2 keep", .run = run);
