/* Convolution and pooling. Tensors are NCHW by shape and NHWC in memory. */
#include "targets/xnnpack/api.h"

typedef struct {
    uint32_t height, width;
} pair;

typedef struct {
    pair kernel, stride, dilation, begin, end;
    uint32_t flags;
    size_t batch, channels, height, width;
    size_t input_stride, output_stride; /* from one pixel to the next */
    const float *input;
    float *output;
} window;

static pair pair_of(const kerf_call *call, const char *name)
{
    const int64_t *values = kerf_ints(call, name);
    return (pair){(uint32_t)values[0], (uint32_t)values[1]};
}

static window window_of(const kerf_call *call)
{
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    const bool same = kerf_int(call, "padding") != 0; /* the first choice is "explicit" */
    return (window){pair_of(call, "kernel"),
                    pair_of(call, "stride"),
                    pair_of(call, "dilation"),
                    pair_of(call, "pad_begin"),
                    pair_of(call, "pad_end"),
                    same ? XNN_FLAG_TENSORFLOW_SAME_PADDING : 0,
                    (size_t)input->shape[0],
                    (size_t)input->shape[1],
                    (size_t)input->shape[2],
                    (size_t)input->shape[3],
                    (size_t)input->strides[3],
                    (size_t)output->strides[3],
                    input->data,
                    output->data};
}

/* The two convolutions are created from the same arguments. */
static enum xnn_status create_convolution(__typeof__(xnn_create_convolution2d_nhwc_f32) *create,
                                          const kerf_call *call, const window *w,
                                          xnn_operator_t *op)
{
    const uint32_t *flags = kerf_context(call);
    return create(w->begin.height, w->end.width, w->end.height, w->begin.width, w->kernel.height,
                  w->kernel.width, w->stride.height, w->stride.width, w->dilation.height,
                  w->dilation.width, (uint32_t)kerf_int(call, "groups"),
                  (size_t)kerf_int(call, "group_inputs"), (size_t)kerf_int(call, "group_outputs"),
                  w->input_stride, w->output_stride, kerf_data(call, "weight"),
                  kerf_int(call, "has_bias") ? kerf_data(call, "bias") : NULL, xnn_output_min(call),
                  xnn_output_max(call), w->flags | (flags ? *flags : 0), op);
}

kerf_status xnn_convolution(const kerf_call *call)
{
    const window w = window_of(call);
    xnn_operator_t op = NULL;
    enum xnn_status status = create_convolution(xnn.create_convolution2d_nhwc_f32, call, &w, &op);
    if (status == xnn_status_success)
        status = xnn.setup_convolution2d_nhwc_f32(op, w.batch, w.height, w.width, w.input, w.output,
                                                  NULL);
    return xnn_finish(op, status);
}

kerf_status xnn_deconvolution(const kerf_call *call)
{
    const window w = window_of(call);
    const pair adjustment = pair_of(call, "output_padding");
    xnn_operator_t op = NULL;
    enum xnn_status status = create_convolution(xnn.create_deconvolution2d_nhwc_f32, call, &w, &op);
    if (status == xnn_status_success)
        status =
            xnn.setup_deconvolution2d_nhwc_f32(op, w.batch, w.height, w.width, adjustment.height,
                                               adjustment.width, w.input, w.output, NULL);
    return xnn_finish(op, status);
}

kerf_status xnn_max_pooling(const kerf_call *call)
{
    const window w = window_of(call);
    xnn_operator_t op = NULL;
    enum xnn_status status = xnn.create_max_pooling2d_nhwc_f32(
        w.begin.height, w.end.width, w.end.height, w.begin.width, w.kernel.height, w.kernel.width,
        w.stride.height, w.stride.width, w.dilation.height, w.dilation.width, w.channels,
        w.input_stride, w.output_stride, xnn_output_min(call), xnn_output_max(call), w.flags, &op);
    if (status == xnn_status_success)
        status = xnn.setup_max_pooling2d_nhwc_f32(op, w.batch, w.height, w.width, w.input, w.output,
                                                  NULL);
    return xnn_finish(op, status);
}

kerf_status xnn_average_pooling(const kerf_call *call)
{
    const window w = window_of(call);
    xnn_operator_t op = NULL;
    enum xnn_status status = xnn.create_average_pooling2d_nhwc_f32(
        w.begin.height, w.end.width, w.end.height, w.begin.width, w.kernel.height, w.kernel.width,
        w.stride.height, w.stride.width, w.channels, w.input_stride, w.output_stride,
        xnn_output_min(call), xnn_output_max(call), w.flags, &op);
    if (status == xnn_status_success)
        status = xnn.setup_average_pooling2d_nhwc_f32(op, w.batch, w.height, w.width, w.input,
                                                      w.output, NULL);
    return xnn_finish(op, status);
}
