#include "bench/speed_tools/kernels.h"

#include <math.h>
#include <xnnpack.h>

#define PAIR(name) (uint32_t) s->name[0], (uint32_t)s->name[1]
#define PADS (uint32_t) s->begin[0], (uint32_t)s->end[1], (uint32_t)s->end[0], (uint32_t)s->begin[1]

bool conv2d(const conv_sizes *s, const float *input, const float *weight, float *output)
{
    const size_t inputs = (size_t)s->inputs;
    const size_t outputs = (size_t)s->outputs;
    xnn_operator_t made;
    if (xnn_create_convolution2d_nhwc_f32(PADS, PAIR(kernel), PAIR(stride), 1, 1, 1, inputs,
                                          outputs, inputs, outputs, weight, NULL, -INFINITY,
                                          INFINITY, 0, &made) != xnn_status_success)
        return false;
    const bool ran = xnn_setup_convolution2d_nhwc_f32(made, (size_t)s->batch, PAIR(size), input,
                                                      output, NULL) == xnn_status_success &&
                     xnn_run_operator(made, NULL) == xnn_status_success;
    xnn_delete_operator(made);
    return ran;
}

void softmax(int64_t rows, int64_t length, const float *input, float *output)
{
    for (; rows > 0; rows--, input += length, output += length) {
        float largest = -INFINITY;
        float total = 0;
        for (int64_t i = 0; i < length; i++)
            largest = input[i] > largest ? input[i] : largest;
        for (int64_t i = 0; i < length; i++)
            total += output[i] = expf(input[i] - largest);
        for (int64_t i = 0; i < length; i++)
            output[i] /= total;
    }
}

void exponentials(int64_t count, const float *input, float *output)
{
    for (int64_t i = 0; i < count; i++)
        output[i] = expf(input[i]);
}

void add(int64_t count, const float *a, const float *b, float *output)
{
    for (int64_t i = 0; i < count; i++)
        output[i] = a[i] + b[i];
}

static void read_pair(const int64_t *from, int *to)
{
    to[0] = (int)from[0];
    to[1] = (int)from[1];
}

static kerf_status run_conv2d(const kerf_call *call)
{
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    conv_sizes s = {(int)input->shape[0], (int)input->shape[1], (int)output->shape[1]};
    read_pair(input->shape + 2, s.size);
    read_pair(kerf_ints(call, "kernel"), s.kernel);
    read_pair(kerf_ints(call, "stride"), s.stride);
    read_pair(kerf_ints(call, "pad_begin"), s.begin);
    read_pair(kerf_ints(call, "pad_end"), s.end);
    return conv2d(&s, input->data, kerf_data(call, "weight"), output->data) ? KERF_OK
                                                                            : KERF_UNSUPPORTED;
}

static kerf_status run_softmax(const kerf_call *call)
{
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    softmax(input->shape[0], input->shape[1], input->data, kerf_data(call, "output"));
    return KERF_OK;
}

static kerf_status run_exp(const kerf_call *call)
{
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    exponentials(kerf_elements(input), input->data, kerf_data(call, "output"));
    return KERF_OK;
}

static kerf_status run_add(const kerf_call *call)
{
    const kerf_tensor *a = kerf_tensor_of(call, "a");
    add(kerf_elements(a), a->data, kerf_data(call, "b"), kerf_data(call, "output"));
    return KERF_OK;
}

static bool open_xnnpack(kerf_library *library)
{
    (void)library;
    return xnn_initialize(NULL) == xnn_status_success;
}

static const kerf_kernel kernels[] = {
    {"conv2d", "conv2d", KERF_F32, .takes = "stride pad_begin pad_end batch=1..",
     .layouts = "input=0231 output=0231 weight=0231",
     .contract = {.overread_bytes = XNN_EXTRA_BYTES,
                  .flush_to_zero = true,
                  .nan_unspecified = true},
     .run = run_conv2d},
    {"softmax", "softmax", KERF_F32, .takes = "rank=2", .run = run_softmax},
    {"exp", "exp", KERF_F32, .takes = "rank=2", .run = run_exp},
    {"add", "add", KERF_F32, .takes = "rank=2", .run = run_add}};

const kerf_target kerf_plugin = {KERF_ABI_VERSION, "speed", kernels, KERF_COUNT_OF(kernels),
                                 open_xnnpack};
