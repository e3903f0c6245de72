/* A convolution operator that gathers each window into a patch, after Arm Compute Library #1275.
 * The patch belongs to the operator, which several threads may run. */
#include "targets/zoo/zoo.h"

typedef struct {
    int64_t kernel[2], stride[2];
    int64_t channels, filters, depth;
    const float *weight;
    float patch[];
} convolution;

static kerf_status create(const kerf_call *call, void **instance)
{
    const int64_t *weight = kerf_tensor_of(call, "weight")->shape;
    const int64_t *stride = kerf_ints(call, "stride");
    const int64_t depth = weight[1] * weight[2] * weight[3];
    convolution *conv = malloc(sizeof *conv + (size_t)depth * sizeof(float));
    if (!conv)
        return KERF_UNSUPPORTED;
    *conv =
        (convolution){{weight[2], weight[3]},   {stride[0], stride[1]}, weight[1], weight[0], depth,
                      kerf_data(call, "weight")};
    *instance = conv;
    return KERF_OK;
}

static void convolve_pixel(const convolution *conv, const float *corner, const int64_t *strides,
                           float *patch, float *out, int64_t plane)
{
    float *next = patch;
    for (int64_t c = 0; c < conv->channels; c++)
        for (int64_t i = 0; i < conv->kernel[0]; i++)
            for (int64_t j = 0; j < conv->kernel[1]; j++)
                *next++ = corner[c * strides[1] + i * strides[2] + j];
    for (int64_t f = 0; f < conv->filters; f++) {
        float sum = 0;
        for (int64_t l = 0; l < next - patch; l++)
            sum += patch[l] * conv->weight[f * conv->depth + l];
        out[f * plane] = sum;
    }
}

static kerf_status run(const kerf_call *call)
{
    convolution *conv = kerf_instance(call);
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    float *patch = FIXED ? allocate(conv->depth, sizeof *patch) : conv->patch;
    if (!patch)
        return KERF_UNSUPPORTED;
    const int64_t pixels[] = {output->shape[0], 1, output->shape[2], output->shape[3]};
    int64_t at[KERF_MAX_RANK] = {0};
    for (bool more = pixels[0] > 0; more; more = kerf_next_index(at, pixels, 4)) {
        const int64_t corner[KERF_MAX_RANK] = {at[0], 0, at[2] * conv->stride[0],
                                               at[3] * conv->stride[1]};
        convolve_pixel(conv, (const float *)input->data + kerf_offset(input, corner),
                       input->strides, patch, (float *)output->data + kerf_offset(output, at),
                       output->strides[1]);
    }
    if (FIXED)
        free(patch);
    return KERF_OK;
}

ZOO_KERNEL("conv2d_f32", "conv2d", KERF_F32, .takes = "stride",
           .contract = {.concurrent = true, .narrow = true}, .create = create, .destroy = free,
           .varies = "batch size input output", .run = run);
