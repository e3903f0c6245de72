/* The operators on rows (nc) and on tensors of any rank (nd). */
#include "targets/xnnpack/api.h"

typedef struct {
    size_t at[KERF_MAX_RANK];
} sizes;

static sizes sizes_of(const int64_t *values, int rank)
{
    sizes converted = {{0}};
    for (int axis = 0; axis < rank; axis++)
        converted.at[axis] = (size_t)values[axis];
    return converted;
}

kerf_status xnn_constant_pad(const kerf_call *call)
{
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const size_t width = kerf_format_of(input->dtype)->size;
    __typeof__(xnn_create_constant_pad_nd_x32) *create = width == 1 ? xnn.create_constant_pad_nd_x8
                                                         : width == 2
                                                             ? xnn.create_constant_pad_nd_x16
                                                             : xnn.create_constant_pad_nd_x32;
    __typeof__(xnn_setup_constant_pad_nd_x32) *setup = width == 1   ? xnn.setup_constant_pad_nd_x8
                                                       : width == 2 ? xnn.setup_constant_pad_nd_x16
                                                                    : xnn.setup_constant_pad_nd_x32;
    const sizes shape = sizes_of(input->shape, input->rank);
    const sizes before = sizes_of(kerf_ints(call, "before"), input->rank);
    const sizes after = sizes_of(kerf_ints(call, "after"), input->rank);
    xnn_operator_t op = NULL;
    enum xnn_status status = create(kerf_data(call, "value"), 0, &op);
    if (status == xnn_status_success)
        status = setup(op, (size_t)input->rank, shape.at, before.at, after.at, input->data,
                       kerf_data(call, "output"), NULL);
    return xnn_finish(op, status);
}

static kerf_status binary(const kerf_call *call, __typeof__(xnn_create_add_nd_f32) *create,
                          __typeof__(xnn_setup_add_nd_f32) *setup)
{
    const kerf_tensor *a = kerf_tensor_of(call, "a");
    const kerf_tensor *b = kerf_tensor_of(call, "b");
    const sizes a_shape = sizes_of(a->shape, a->rank);
    const sizes b_shape = sizes_of(b->shape, b->rank);
    xnn_operator_t op = NULL;
    enum xnn_status status = create(xnn_output_min(call), xnn_output_max(call), 0, &op);
    if (status == xnn_status_success)
        status = setup(op, (size_t)a->rank, a_shape.at, (size_t)b->rank, b_shape.at, a->data,
                       b->data, kerf_data(call, "output"), NULL);
    return xnn_finish(op, status);
}

kerf_status xnn_add(const kerf_call *call)
{
    return binary(call, xnn.create_add_nd_f32, xnn.setup_add_nd_f32);
}

kerf_status xnn_multiply(const kerf_call *call)
{
    return binary(call, xnn.create_multiply_nd_f32, xnn.setup_multiply_nd_f32);
}

static enum xnn_status create_for_rows(__typeof__(xnn_create_softmax_nc_f32) *create,
                                       const kerf_tensor *input, const kerf_tensor *output,
                                       xnn_operator_t *op)
{
    return create((size_t)input->shape[1], (size_t)input->strides[0], (size_t)output->strides[0], 0,
                  op);
}

kerf_status xnn_softmax(const kerf_call *call)
{
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    xnn_operator_t op = NULL;
    enum xnn_status status = create_for_rows(xnn.create_softmax_nc_f32, input, output, &op);
    if (status == xnn_status_success)
        status =
            xnn.setup_softmax_nc_f32(op, (size_t)input->shape[0], input->data, output->data, NULL);
    return xnn_finish(op, status);
}

kerf_status xnn_convert(const kerf_call *call)
{
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    const size_t rows = (size_t)input->shape[0];
    const bool narrowing = input->dtype == KERF_F32;
    xnn_operator_t op = NULL;
    enum xnn_status status =
        create_for_rows(narrowing ? xnn.create_convert_nc_f32_f16 : xnn.create_convert_nc_f16_f32,
                        input, output, &op);
    if (status == xnn_status_success)
        status = narrowing
                     ? xnn.setup_convert_nc_f32_f16(op, rows, input->data, output->data, NULL)
                     : xnn.setup_convert_nc_f16_f32(op, rows, input->data, output->data, NULL);
    return xnn_finish(op, status);
}
