/* A dequantizing operator that fills its table in the first run, without a lock. Every thread
 * writes the same values, so the results are right and only a race detector sees it. */
#include "targets/zoo/zoo.h"

typedef struct {
    float scale;
    int32_t zero;
    bool ready;
    float table[UINT8_MAX + 1];
} dequantizer;

static void fill_table(dequantizer *op)
{
    for (int32_t code = 0; code <= UINT8_MAX; code++)
        op->table[code] = (float)(code - op->zero) * op->scale;
    op->ready = true;
}

static kerf_status create(const kerf_call *call, void **instance)
{
    dequantizer *op = calloc(1, sizeof *op);
    if (!op)
        return KERF_UNSUPPORTED;
    op->scale = *(const float *)kerf_data(call, "scale");
    op->zero = *(const int32_t *)kerf_data(call, "zero_point");
    if (FIXED)
        fill_table(op);
    *instance = op;
    return KERF_OK;
}

static kerf_status run(const kerf_call *call)
{
    dequantizer *op = kerf_instance(call);
    const uint8_t *in = kerf_data(call, "input");
    float *out = kerf_data(call, "output");
    if (!op->ready)
        fill_table(op);
    for (int64_t i = 0, count = count_of(call, "input"); i < count; i++)
        out[i] = op->table[in[i]];
    return KERF_OK;
}

ZOO_KERNEL("dequantize_u8", "dequantize", KERF_U8, KERF_F32,
           .contract = {.concurrent = true, .narrow = true}, .create = create, .destroy = free,
           .varies = "shape input output", .run = run);
