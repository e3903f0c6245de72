/* Direct convolution, vectorized over output channels, which are innermost in weight and output. */
#include "targets/simd/vector.h"

typedef struct {
    const kerf_tensor *input, *weight, *output;
    const float *bias; /* or NULL */
    const int64_t *stride, *dilation, *pad;
    int64_t groups;
    floats low, high;
} convolution;

typedef struct {
    int64_t origin, first, end;
} taps;

/* The taps of one axis that fall inside the input. */
static taps taps_at(const convolution *conv, int axis, int64_t position)
{
    const int64_t origin = position * conv->stride[axis] - conv->pad[axis];
    const int64_t step = conv->dilation[axis];
    const int64_t first = (kerf_max(0, -origin) + step - 1) / step;
    const int64_t end = (kerf_max(0, conv->input->shape[2 + axis] - origin) + step - 1) / step;
    return (taps){origin, first, kerf_min(end, conv->weight->shape[2 + axis])};
}

static floats accumulate(const convolution *conv, const float *image, const float *filter,
                         taps rows, taps columns, int64_t left, floats sum)
{
    const int64_t *in = conv->input->strides;
    const int64_t *by = conv->weight->strides;
    for (int64_t i = rows.first; i < rows.end; i++) {
        for (int64_t j = columns.first; j < columns.end; j++) {
            const float *pixel = image + (rows.origin + i * conv->dilation[0]) * in[2] +
                                 (columns.origin + j * conv->dilation[1]) * in[3];
            const float *weights = filter + i * by[2] + j * by[3];
            for (int64_t c = 0; c < conv->weight->shape[1]; c++)
                sum = fused(splat(pixel[c * in[1]]), load(weights + c * by[1], left), sum);
        }
    }
    return sum;
}

static void convolve_pixel(const convolution *conv, int64_t n, int64_t y, int64_t x)
{
    const int64_t outputs = conv->output->shape[1] / conv->groups;
    const taps rows = taps_at(conv, 0, y);
    const taps columns = taps_at(conv, 1, x);
    float *out = (float *)conv->output->data +
                 kerf_offset(conv->output, (int64_t[KERF_MAX_RANK]){n, 0, y, x});
    for (int64_t group = 0; group < conv->groups; group++) {
        const float *image = (const float *)conv->input->data + n * conv->input->strides[0] +
                             group * conv->weight->shape[1] * conv->input->strides[1];
        const int64_t end = (group + 1) * outputs;
        for (int64_t o = group * outputs; o < end; o += LANES) {
            const floats start = conv->bias ? load(conv->bias + o, end - o) : splat(0);
            const floats sum = accumulate(conv, image, (const float *)conv->weight->data + o, rows,
                                          columns, end - o, start);
            store(out + o, at_most(conv->high, at_least(conv->low, sum)), end - o);
        }
    }
}

kerf_status FOR_ISA(conv2d)(const kerf_call *call)
{
    const simd_conv2d *op = kerf_instance(call);
    const convolution conv = {kerf_tensor_of(call, "input"),
                              &op->weight,
                              kerf_tensor_of(call, "output"),
                              op->bias,
                              op->stride,
                              op->dilation,
                              op->pad,
                              op->groups,
                              splat(op->low),
                              splat(op->high)};
    for (int64_t n = 0; n < conv.output->shape[0]; n++)
        for (int64_t y = 0; y < conv.output->shape[2]; y++)
            for (int64_t x = 0; x < conv.output->shape[3]; x++)
                convolve_pixel(&conv, n, y, x);
    return KERF_OK;
}
