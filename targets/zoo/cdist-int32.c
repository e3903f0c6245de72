/* The backward pass of cdist for p = 1, written like a GPU kernel with one work item for each
 * result, after torch-xpu-ops #5660. The offset into the incoming gradient has 32 bits. */
#include "targets/zoo/zoo.h"

static float element(const kerf_tensor *tensor, int64_t batch, int64_t row, int64_t column)
{
    const int64_t *strides = tensor->strides;
    return (
        (const float *)tensor->data)[batch * strides[0] + row * strides[1] + column * strides[2]];
}

static float work_item(const kerf_tensor *x1, const kerf_tensor *x2, const kerf_tensor *grad,
                       const int64_t *at)
{
    const float a = element(x1, at[0], at[1], at[2]);
    const int64_t start = at[0] * grad->strides[0] + at[1] * grad->strides[1];
    const float *row = (const float *)grad->data + (FIXED ? start : (int32_t)start);
    float sum = 0;
    for (int64_t j = 0; j < x2->shape[1]; j++) {
        const float b = element(x2, at[0], j, at[2]);
        sum += row[j * grad->strides[2]] * (float)((a > b) - (a < b));
    }
    return sum;
}

static kerf_status run(const kerf_call *call)
{
    const kerf_tensor *x1 = kerf_tensor_of(call, "x1");
    const kerf_tensor *x2 = kerf_tensor_of(call, "x2");
    const kerf_tensor *grad = kerf_tensor_of(call, "grad_output");
    const kerf_tensor *result = kerf_tensor_of(call, "grad_x1");
    int64_t at[KERF_MAX_RANK] = {0};
    for (bool more = kerf_elements(result) > 0; more; more = kerf_next_index(at, result->shape, 3))
        ((float *)result->data)[kerf_offset(result, at)] = work_item(x1, x2, grad, at);
    return KERF_OK;
}

ZOO_KERNEL("cdist_backward_f32", "cdist_backward", KERF_F32, .takes = "p=1",
           .layouts = "x1=gapped x2=gapped grad_output=gapped grad_x1=gapped", .run = run);
