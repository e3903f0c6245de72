/* Reflection and replication padding behind an argument check, after ExecuTorch #15865. The check
 * lets an axis with no elements be replicated. */
#include "targets/zoo/zoo.h"

static bool is_valid(bool reflect, int64_t length, int64_t before, int64_t after, int64_t padded)
{
    if (length < 0 || before < 0 || after < 0 || padded < length || padded - length < before ||
        padded - length - before != after)
        return false;
    if (before == 0 && after == 0)
        return true;
    if (reflect)
        return before < length && after < length;
    return FIXED ? length > 0 : true;
}

static int64_t source_of(bool reflect, int64_t i, int64_t length)
{
    if (i < 0)
        return reflect ? -i : 0;
    if (i >= length)
        return reflect ? 2 * (length - 1) - i : length - 1;
    return i;
}

static kerf_status run(const kerf_call *call)
{
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    const int64_t *shape = kerf_ints(call, "shape");
    const int64_t *before = kerf_ints(call, "before");
    const int64_t *after = kerf_ints(call, "after");
    const bool reflect = kerf_is(call, "mode", "reflect");
    for (int axis = 0; axis < input->rank; axis++)
        if (!is_valid(reflect, shape[axis], before[axis], after[axis], output->shape[axis]))
            return KERF_INVALID;

    const float *in = input->data;
    float *out = output->data;
    int64_t index[KERF_MAX_RANK] = {0};
    for (bool more = kerf_elements(output) > 0; more;
         more = kerf_next_index(index, output->shape, output->rank)) {
        int64_t from = 0;
        for (int axis = 0; axis < input->rank; axis++)
            from +=
                source_of(reflect, index[axis] - before[axis], shape[axis]) * input->strides[axis];
        *out++ = in[from];
    }
    return KERF_OK;
}

ZOO_KERNEL("pad_f32", "pad", KERF_F32, .takes = "mode=reflect|replicate rank=1..3",
           .validates = "shape before after", .contract = {.narrow = true}, .run = run);
