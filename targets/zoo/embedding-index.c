/* An embedding that checks its indices, and lets the one just past the table through. */
#include "targets/zoo/zoo.h"

static kerf_status run(const kerf_call *call)
{
    const uint16_t *table = kerf_data(call, "weight");
    const int64_t *index = kerf_data(call, "index");
    uint16_t *out = kerf_data(call, "output");
    const int64_t count = count_of(call, "index");
    const int64_t rows = kerf_int(call, "rows");
    const int64_t features = kerf_int(call, "features");
    const kerf_tensor *indices = kerf_tensor_of(call, "index");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    if (output->rank != indices->rank + 1 ||
        memcmp(indices->shape, output->shape, (size_t)indices->rank * sizeof(int64_t)) != 0)
        return KERF_INVALID;
    for (int64_t i = 0; i < count; i++)
        if (index[i] < 0 || (FIXED ? index[i] >= rows : index[i] > rows))
            return KERF_INVALID;
    for (int64_t i = 0; i < count; i++)
        memcpy(out + i * features, table + index[i] * features, (size_t)features * sizeof *out);
    return KERF_OK;
}

ZOO_KERNEL("embedding_f16", "embedding", KERF_F16, .takes = "features=1..", .validates = "index",
           .contract = {.narrow = true}, .run = run);
