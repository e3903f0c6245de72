/* A concatenation whose copying routine asserts that it has something to copy. */
#include "targets/zoo/zoo.h"

#include <assert.h>

static bool *append(bool *to, const bool *from, int64_t count)
{
    assert(count > 0);
    memcpy(to, from, (size_t)count);
    return to + count;
}

static kerf_status run(const kerf_call *call)
{
    static const char *const names[] = {"input0", "input1", "input2", "input3"};
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    if (kerf_elements(output) == 0)
        return KERF_OK;
    int64_t slabs = 1;
    for (int64_t axis = kerf_int(call, "axis") - 1; axis >= 0; axis--)
        slabs *= output->shape[axis];
    const int64_t inputs = kerf_min(kerf_int(call, "inputs"), KERF_COUNT_OF(names));
    bool *out = output->data;
    for (int64_t slab = 0; slab < slabs; slab++) {
        for (int64_t i = 0; i < inputs; i++) {
            const kerf_tensor *input = kerf_tensor_of(call, names[i]);
            const int64_t count = kerf_elements(input) / slabs;
            if (!FIXED || count > 0)
                out = append(out, (const bool *)input->data + slab * count, count);
        }
    }
    return KERF_OK;
}

ZOO_KERNEL("cat_bool", "cat", KERF_BOOL, .contract = {.narrow = true}, .run = run);
