/* Convolution and pooling, forward and backward. */
#include "targets/onednn/adapter/program.h"

#define DIRECT NAMED(dnnl_convolution_direct)

/* oneDNN counts a dilation from 0. */
static term per_axis(dnn_builder *b, const char *name, int axes, int64_t shift)
{
    int64_t values[KERF_MAX_RANK];
    for (int axis = 0; axis < axes; axis++)
        values[axis] = kerf_ints(b->call, name)[axis] + shift;
    return script_numbers(b->s, "dnnl_dims_t", values, axes);
}

/* Adds the window's arguments. `image` is a tensor that it slides over. */
static const term *with_window(dnn_builder *b, terms *list, const char *image, bool pooling)
{
    const int axes = kerf_tensor_of(b->call, image)->rank - 2;
    ADD(list, per_axis(b, "stride", axes, 0));
    if (pooling)
        ADD(list, per_axis(b, "kernel", axes, 0));
    ADD(list, per_axis(b, "dilation", axes, -1), per_axis(b, "pad_begin", axes, 0),
        per_axis(b, "pad_end", axes, 0));
    return list->at;
}

/* [groups * outputs, inputs, ...] becomes [groups, outputs, inputs, ...] if there are groups. */
static kerf_tensor grouped(const dnn_builder *b, const char *weight)
{
    const kerf_tensor *given = kerf_tensor_of(b->call, weight);
    const int64_t groups = kerf_int(b->call, "groups");
    if (groups == 1)
        return *given;
    kerf_tensor view = view_with_axis(*given, groups);
    view.shape[1] /= groups;
    view.strides[0] = view.shape[1] * view.strides[1];
    return view;
}

static term optional_bias(dnn_builder *b, term id, const char *bias)
{
    return kerf_int(b->call, "has_bias")
               ? dnn_vector(b, id, bias, 0, kerf_tensor_of(b->call, bias)->shape[0])
               : NOTHING;
}

static void add_forward_operands(dnn_builder *b, terms *list, kerf_tensor weight)
{
    ADD(list, dnn_tensor(b, NAMED(DNNL_ARG_SRC), "input"));
    ADD(list, dnn_viewed(b, NAMED(DNNL_ARG_WEIGHTS), "weight", weight));
    ADD(list, optional_bias(b, NAMED(DNNL_ARG_BIAS), "bias"));
    ADD(list, dnn_tensor(b, NAMED(DNNL_ARG_DST), "output"));
}

static term describe_convolution(dnn_builder *b, terms *list, const char *image)
{
    return DESCRIBE(b, dnnl_convolution_desc_t, "dilated_convolution_forward",
                    "convolution_forward", with_window(b, list, image, false), ABSENT);
}

void dnn_convolution(dnn_builder *b)
{
    terms list = {{NAMED(dnnl_forward_inference), DIRECT}};
    add_forward_operands(b, &list, grouped(b, "weight"));
    if (kerf_format_of(kerf_tensor_of(b->call, "input")->dtype)->floating)
        dnn_append_limits(b);
    else
        dnn_quantize(b, kerf_int(b->call, "groups") == 1 ? 1 : 3, 2);
    dnn_add(b, describe_convolution(b, &list, "input"));
}

/* kerf's weight is [groups, inputs, outputs, ...]. */
void dnn_deconvolution(dnn_builder *b)
{
    kerf_tensor weight = view_swapped(*kerf_tensor_of(b->call, "weight"), 1, 2);
    if (weight.shape[0] == 1)
        weight = view_without_axis(weight);
    terms list = {{NAMED(dnnl_forward_inference), NAMED(dnnl_deconvolution_direct)}};
    add_forward_operands(b, &list, weight);
    dnn_append_limits(b);
    dnn_add(b, DESCRIBE(b, dnnl_deconvolution_desc_t, "dilated_deconvolution_forward",
                        "deconvolution_forward", with_window(b, &list, "input", false), ABSENT));
}

/* The forward pass, which a backward one takes as a hint. */
static term convolution_hint(dnn_builder *b, const terms *backward, term bias, term output)
{
    terms list = {
        {NAMED(dnnl_forward_training), DIRECT, backward->at[1], backward->at[2], bias, output}};
    return describe_convolution(b, &list, "grad_output");
}

void dnn_convolution_backward_data(dnn_builder *b)
{
    terms list = {{DIRECT, dnn_tensor(b, NAMED(DNNL_ARG_DIFF_SRC), "grad_input")}};
    ADD(&list, dnn_viewed(b, NAMED(DNNL_ARG_WEIGHTS), "weight", grouped(b, "weight")));
    ADD(&list, dnn_tensor(b, NAMED(DNNL_ARG_DIFF_DST), "grad_output"));
    const term hint = convolution_hint(b, &list, NOTHING, list.at[3]);
    dnn_add(b, DESCRIBE(b, dnnl_convolution_desc_t, "dilated_convolution_backward_data",
                        "convolution_backward_data", with_window(b, &list, "grad_output", false),
                        hint));
}

void dnn_convolution_backward_weights(dnn_builder *b)
{
    terms list = {{DIRECT, dnn_tensor(b, NAMED(DNNL_ARG_SRC), "input")}};
    ADD(&list,
        dnn_viewed(b, NAMED(DNNL_ARG_DIFF_WEIGHTS), "grad_weight", grouped(b, "grad_weight")));
    ADD(&list, optional_bias(b, NAMED(DNNL_ARG_DIFF_BIAS), "grad_bias"));
    ADD(&list, dnn_tensor(b, NAMED(DNNL_ARG_DIFF_DST), "grad_output"));
    const term hint = convolution_hint(b, &list, list.at[3], list.at[4]);
    dnn_add(b,
            DESCRIBE(b, dnnl_convolution_desc_t, "dilated_convolution_backward_weights",
                     "convolution_backward_weights", with_window(b, &list, "input", false), hint));
}

static term pooling_algorithm(const dnn_builder *b)
{
    if (b->about->algorithm.kind)
        return b->about->algorithm;
    return kerf_int(b->call, "count_include_pad") ? NAMED(dnnl_pooling_avg_include_padding)
                                                  : NAMED(dnnl_pooling_avg_exclude_padding);
}

static term describe_pooling(dnn_builder *b, term kind, term input, term output, const char *image)
{
    terms list = {{kind, pooling_algorithm(b), input, output}};
    return DESCRIBE(b, dnnl_pooling_v2_desc_t, "pooling_v2_forward", "pooling_forward",
                    with_window(b, &list, image, true), ABSENT);
}

void dnn_pooling(dnn_builder *b)
{
    const term input = dnn_tensor(b, NAMED(DNNL_ARG_SRC), "input");
    const term output = dnn_tensor(b, NAMED(DNNL_ARG_DST), "output");
    dnn_append_limits(b);
    dnn_add(b, describe_pooling(b, NAMED(dnnl_forward_inference), input, output, "input"));
}

void dnn_pooling_backward(dnn_builder *b)
{
    const term input = dnn_tensor(b, NAMED(DNNL_ARG_DIFF_SRC), "grad_input");
    const term output = dnn_tensor(b, NAMED(DNNL_ARG_DIFF_DST), "grad_output");
    const term hint =
        describe_pooling(b, NAMED(dnnl_forward_training), input, output, "grad_input");
    terms list = {{pooling_algorithm(b), input, output}};
    dnn_add(b, DESCRIBE(b, dnnl_pooling_v2_desc_t, "pooling_v2_backward", "pooling_backward",
                        with_window(b, &list, "grad_input", true), hint));
}
