/* A triu that clears its output in one go, and so also what lies between the rows. */
#include "targets/zoo/zoo.h"

static kerf_status run(const kerf_call *call)
{
    const int64_t *in = kerf_data(call, "input");
    const int64_t zero = *(const int64_t *)kerf_data(call, "zero");
    int64_t *out = kerf_data(call, "output");
    const int64_t rows = kerf_ints(call, "shape")[0];
    const int64_t columns = kerf_ints(call, "shape")[1];
    const int64_t pitch = stride_of(call, "output", 0);
    const int64_t diagonal = kerf_int(call, "diagonal");
    if (rows == 0 || columns == 0)
        return KERF_OK;
    const bool in_one_go = FIXED ? pitch == columns : true;
    const int64_t stretch = in_one_go ? (rows - 1) * pitch + columns : columns;
    for (int64_t i = 0; i < (in_one_go ? 1 : rows); i++)
        for (int64_t j = 0; j < stretch; j++)
            out[i * pitch + j] = zero;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = kerf_max(0, i + diagonal); j < columns; j++)
            out[i * pitch + j] = in[i * columns + j];
    return KERF_OK;
}

ZOO_KERNEL("triu_i64", "triu", KERF_I64, .takes = "rank=2 diagonal", .layouts = "output=rows",
           .contract = {.narrow = true}, .run = run);
