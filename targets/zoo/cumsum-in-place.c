/* A running sum whose exclusive form stores each result before it has read the input there, though
 * the output may be the input. */
#include "targets/zoo/zoo.h"

static void scan(const uint32_t *in, uint32_t *out, int64_t length, bool exclusive)
{
    uint32_t sum = 0;
    for (int64_t i = 0; i < length; i++) {
        if (exclusive) {
            const uint32_t term = in[i];
            out[i] = sum;
            sum += FIXED ? term : in[i];
        } else {
            out[i] = sum += in[i];
        }
    }
}

static kerf_status run(const kerf_call *call)
{
    const uint32_t *in = kerf_data(call, "input");
    uint32_t *out = kerf_data(call, "output");
    const int64_t length = last_size(call, "input");
    const bool exclusive = kerf_int(call, "exclusive");
    for (int64_t start = 0, count = count_of(call, "input"); start < count; start += length)
        scan(in + start, out + start, length, exclusive);
    return KERF_OK;
}

ZOO_KERNEL("cumsum_i32", "cumsum", KERF_I32, .takes = "exclusive", .layouts = "input=in_place",
           .contract = {.narrow = true}, .run = run);
