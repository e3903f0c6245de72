/* A product that checks its operands' shapes. Of b it asks only that each axis is long enough. */
#include "targets/zoo/zoo.h"

static bool shapes_agree(const kerf_tensor *a, const kerf_tensor *b, const kerf_tensor *output)
{
    if (a->rank != output->rank || b->rank != output->rank)
        return false;
    for (int axis = 0; axis < output->rank; axis++) {
        const int64_t size = output->shape[axis];
        if (a->shape[axis] != size || (FIXED ? b->shape[axis] != size : b->shape[axis] < size))
            return false;
    }
    return true;
}

static kerf_status run(const kerf_call *call)
{
    const kerf_tensor *a = kerf_tensor_of(call, "a");
    const kerf_tensor *b = kerf_tensor_of(call, "b");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    if (!shapes_agree(a, b, output))
        return KERF_INVALID;
    const uint32_t *x = a->data;
    const uint32_t *y = b->data;
    uint32_t *out = output->data;
    for (int64_t i = 0, count = kerf_elements(output); i < count; i++)
        out[i] = x[i] * y[i];
    return KERF_OK;
}

ZOO_KERNEL("mul_i32", "mul", KERF_I32, .validates = "a b output", .contract = {.narrow = true},
           .run = run);
