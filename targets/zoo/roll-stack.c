/* A roll that saves the part which wraps round, on the stack if it is small. It compares a number
 * of elements with a number of bytes. */
#include "targets/zoo/zoo.h"

static kerf_status run(const kerf_call *call)
{
    const uint64_t *in = kerf_data(call, "input");
    uint64_t *out = kerf_data(call, "output");
    const int64_t length = count_of(call, "input");
    if (length == 0)
        return KERF_OK;
    const int64_t shift = (kerf_ints(call, "shift")[0] % length + length) % length;
    uint64_t nearby[64];
    const bool small = (size_t)shift <= (FIXED ? KERF_COUNT_OF(nearby) : sizeof nearby);
    uint64_t *saved = small ? nearby : allocate(shift, sizeof *saved);
    if (!saved)
        return KERF_UNSUPPORTED;
    memcpy(saved, in + length - shift, (size_t)shift * sizeof *saved);
    memmove(out + shift, in, (size_t)(length - shift) * sizeof *out);
    memcpy(out, saved, (size_t)shift * sizeof *out);
    if (!small)
        free(saved);
    return KERF_OK;
}

ZOO_KERNEL("roll_f64", "roll", KERF_F64, .takes = "rank=1", .layouts = "input=in_place",
           .contract = {.narrow = true}, .run = run);
