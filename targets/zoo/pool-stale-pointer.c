/* A pooling operator that reads through a table of pointers into its input. It builds the table
 * anew when the size changes, and not when the input moves. */
#include "targets/zoo/zoo.h"

typedef struct {
    const float **taps; /* for each window, with the padding bent onto the nearest element */
    const float *input;
    int64_t size;
} pooling;

static kerf_status create(const kerf_call *call, void **instance)
{
    (void)call;
    *instance = calloc(1, sizeof(pooling));
    return *instance ? KERF_OK : KERF_UNSUPPORTED;
}

static void destroy(void *instance)
{
    free(((pooling *)instance)->taps);
    free(instance);
}

static bool set_up(pooling *op, const windows *w, const float *input)
{
    if (op->taps && op->size == w->size && (!FIXED || op->input == input))
        return true;
    free(op->taps);
    *op = (pooling){allocate(w->outputs * w->kernel, sizeof *op->taps), input, w->size};
    for (int64_t o = 0; op->taps && o < w->outputs; o++)
        for (int64_t t = 0; t < w->kernel; t++)
            op->taps[o * w->kernel + t] =
                input + kerf_clamp(o * w->stride - w->before + t, 0, w->size - 1);
    return op->taps != NULL;
}

static kerf_status run(const kerf_call *call)
{
    pooling *op = kerf_instance(call);
    float *out = kerf_data(call, "output");
    const windows w = windows_of(call);
    if (!set_up(op, &w, kerf_data(call, "input")))
        return KERF_UNSUPPORTED;
    for (int64_t plane = 0; plane < w.planes; plane++) {
        for (int64_t o = 0; o < w.outputs; o++) {
            float largest = -__builtin_inff();
            for (int64_t t = 0; t < w.kernel; t++)
                largest = larger(largest, op->taps[o * w.kernel + t][plane * w.size]);
            *out++ = largest;
        }
    }
    return KERF_OK;
}

ZOO_KERNEL("max_pool1d_f32", "max_pool1d", KERF_F32, .takes = "stride pad_begin pad_end",
           .contract = {.narrow = true}, .create = create, .destroy = destroy,
           .varies = "batch size input output", .run = run);
