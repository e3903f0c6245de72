/* What the kernels do with their arguments before any arithmetic: check them, or keep them. */
#include "targets/simd/kernels.h"

#include <stdalign.h>
#include <string.h>

static bool has_shape(const kerf_call *call, const char *name, int rank, const int64_t *shape)
{
    const kerf_tensor *tensor = kerf_tensor_of(call, name);
    bool same = tensor->rank == rank;
    for (int axis = 0; same && axis < rank; axis++)
        same = shape[axis] >= 0 && tensor->shape[axis] == shape[axis];
    return same;
}

bool simd_shapes_agree(const kerf_call *call)
{
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    return has_shape(call, "output", input->rank, input->shape);
}

bool simd_softmax_is_valid(const kerf_call *call)
{
    const int64_t axis = kerf_int(call, "axis");
    return simd_shapes_agree(call) && axis < 0 && axis >= -kerf_tensor_of(call, "input")->rank;
}

bool simd_sum_is_valid(const kerf_call *call)
{
    kerf_tensor result = *kerf_tensor_of(call, "input");
    for (int axis = 0; axis < result.rank; axis++)
        if (!kerf_ints(call, "keep")[axis])
            result.shape[axis] = 1;
    return has_shape(call, "output", result.rank, result.shape);
}

static int64_t longest_pad(const kerf_call *call, int64_t length)
{
    if (kerf_is(call, "mode", "reflect"))
        return kerf_max(0, length - 1);
    if (kerf_is(call, "mode", "circular"))
        return length;
    return length > 0 || kerf_is(call, "mode", "constant") ? INT64_MAX : 0;
}

bool simd_pad_is_valid(const kerf_call *call)
{
    const int64_t *pads[] = {kerf_ints(call, "before"), kerf_ints(call, "after")};
    kerf_tensor result = *kerf_tensor_of(call, "input");
    for (int axis = 0; axis < result.rank; axis++) {
        int64_t *length = &result.shape[axis];
        const int64_t longest = longest_pad(call, *length);
        for (size_t side = 0; side < KERF_COUNT_OF(pads); side++) {
            const int64_t pad = pads[side][axis];
            if (pad < 0 || pad > longest || __builtin_add_overflow(*length, pad, length))
                return false;
        }
    }
    return has_shape(call, "output", result.rank, result.shape);
}

static bool is_matrix(const kerf_call *call, const char *name, bool transposed, const char *rows,
                      const char *columns)
{
    const int64_t shape[] = {kerf_int(call, transposed ? columns : rows),
                             kerf_int(call, transposed ? rows : columns)};
    return has_shape(call, name, 2, shape);
}

bool simd_gemm_is_valid(const kerf_call *call)
{
    return is_matrix(call, "a", !kerf_is(call, "trans_a", "none"), "m", "k") &&
           is_matrix(call, "b", !kerf_is(call, "trans_b", "none"), "k", "n") &&
           is_matrix(call, "c", false, "m", "n");
}

kerf_status simd_create_conv2d(const kerf_call *call, void **instance)
{
    simd_conv2d *op = kerf_allocate(sizeof *op, alignof(simd_conv2d));
    if (!op)
        return KERF_UNSUPPORTED;
    *op = (simd_conv2d){.weight = *kerf_tensor_of(call, "weight"),
                        .bias = kerf_int(call, "has_bias") ? kerf_data(call, "bias") : NULL,
                        .groups = kerf_int(call, "groups"),
                        .low = (float)kerf_scalar(call, "output_min"),
                        .high = (float)kerf_scalar(call, "output_max")};
    memcpy(op->stride, kerf_ints(call, "stride"), sizeof op->stride);
    memcpy(op->dilation, kerf_ints(call, "dilation"), sizeof op->dilation);
    memcpy(op->pad, kerf_ints(call, "pad_begin"), sizeof op->pad);
    *instance = op;
    return KERF_OK;
}
