#include "reference/families/convolution.h"

const kerf_operand kerf_convolution_tensors[] = {{.name = "input"},
                                                 {.name = "weight"},
                                                 {.name = "bias"},
                                                 {.name = "output", .role = KERF_OUTPUT},
                                                 {0}};

/* Leaves out the output's spatial sizes. Returns the taps of a window. */
static int64_t channel_shapes(const kerf_args *args, kerf_shape *input, kerf_shape *output)
{
    const kerf_value *p = args->params;
    const int axes = args->op->params[KERF_KERNEL].axes;
    int64_t taps = 1;
    *input = *output = (kerf_shape){.rank = 2 + axes, .size = {p[KERF_CONV_BATCH].value}};
    input->size[1] = p[KERF_CONV_GROUPS].value * p[KERF_CONV_INPUTS].value;
    output->size[1] = p[KERF_CONV_GROUPS].value * p[KERF_CONV_OUTPUTS].value;
    for (int axis = 0; axis < axes; axis++) {
        input->size[2 + axis] = p[KERF_INPUT_SIZE].at[axis];
        taps *= p[KERF_KERNEL].at[axis];
    }
    return taps;
}

kerf_shape kerf_conv_bias_shape(const kerf_args *args)
{
    const kerf_value *p = args->params;
    const int64_t outputs = p[KERF_CONV_GROUPS].value * p[KERF_CONV_OUTPUTS].value;
    return (kerf_shape){.rank = 1, .size = {p[KERF_CONV_HAS_BIAS].value ? outputs : 0}};
}

int64_t kerf_convolution_shapes(const kerf_args *args, kerf_shape *shapes)
{
    shapes[KERF_CONV_BIAS] = kerf_conv_bias_shape(args);
    return args->params[KERF_CONV_INPUTS].value *
           channel_shapes(args, &shapes[KERF_CONV_INPUT], &shapes[KERF_CONV_OUTPUT]);
}

int64_t kerf_correlation_shapes(const kerf_args *args, kerf_shape *input, kerf_shape *weight,
                                kerf_shape *output)
{
    const kerf_value *p = args->params;
    const int64_t taps = channel_shapes(args, input, output);
    *weight =
        (kerf_shape){.rank = input->rank, .size = {output->size[1], p[KERF_CONV_INPUTS].value}};
    for (int axis = 0; axis < input->rank - 2; axis++) {
        weight->size[2 + axis] = p[KERF_KERNEL].at[axis];
        output->size[2 + axis] = kerf_window_output_size(p, axis);
    }
    return taps;
}

kerf_sum kerf_spread_sum(const kerf_reference *reference, const int64_t *index)
{
    enum { SOURCE, WEIGHT };
    const kerf_args *args = &reference->args;
    const kerf_windows windows = kerf_windows_of(args, reference->output, SOURCE);
    const int64_t groups = args->params[KERF_CONV_GROUPS].value;
    const int64_t sources = args->tensors[SOURCE].shape[1] / groups;
    const int64_t results = args->tensors[reference->output].shape[1] / groups;
    const int64_t group = index[1] / results;
    const int64_t first_plane = (index[0] * groups + group) * sources;
    const int64_t first_filter = group * sources * results + index[1] % results;
    kerf_sum sum = {0};
    int64_t tap[KERF_MAX_WINDOW_AXES] = {0};
    for (int64_t t = 0; t < windows.taps; t++, kerf_next_tap(&windows, tap)) {
        int64_t window[KERF_MAX_WINDOW_AXES];
        const int64_t at = kerf_window_over(&windows, index + 2, tap, window);
        for (int64_t c = 0; c < sources; c++) {
            const int64_t source_at = (first_plane + c) * windows.plane_windows + at;
            const double weight =
                kerf_scalar_at(reference, WEIGHT, (first_filter + c * results) * windows.taps + t);
            if (at >= 0)
                kerf_sum_product(&sum, weight, kerf_scalar_at(reference, SOURCE, source_at));
            else
                kerf_sum_padding(&sum, weight);
        }
    }
    return sum;
}
