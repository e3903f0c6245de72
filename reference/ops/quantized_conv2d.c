#include "reference/families/convolution.h"
#include "reference/families/quantized.h"

static const kerf_param params[] = {
    KERF_WINDOW_PARAMS(2, kerf_window_paddings, kerf_any_pad, kerf_size_of_one_window),
    KERF_CONVOLUTION_PARAMS,
    KERF_QUANTIZED_PARAMS,
    {0}};

extern const kerf_op kerf_op_conv2d;

/* The parameters and the tensors begin as conv2d's do. */
static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const int64_t terms = kerf_op_conv2d.shape(args, shapes);
    kerf_quantized_shapes(args, shapes[KERF_Q_OUTPUT].size[1], shapes);
    return terms;
}

/* conv2d's sum, of codes less their zero points. Padding stands for 0, so it adds nothing. */
static kerf_accumulator accumulated(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    kerf_accumulator sum = kerf_accumulator_for(reference, index[1]);
    const int64_t *filter = &reference->args.tensors[KERF_Q_WEIGHT].shape[1];
    const int64_t group = index[1] / p[KERF_CONV_OUTPUTS].value;
    const int64_t corner[] = {kerf_window_start(p, 0, index[2]), kerf_window_start(p, 1, index[3])};
    int64_t tap[KERF_MAX_RANK] = {index[1]};
    do {
        const int64_t at[KERF_MAX_RANK] = {index[0], group * filter[0] + tap[1],
                                           corner[0] + tap[2] * p[KERF_DILATION].at[0],
                                           corner[1] + tap[3] * p[KERF_DILATION].at[1]};
        if (kerf_inside(p, 0, at[2]) && kerf_inside(p, 1, at[3]))
            kerf_accumulate(&sum, kerf_position(reference, KERF_Q_INPUT, at),
                            kerf_position(reference, KERF_Q_WEIGHT, tap));
    } while (kerf_next_index(&tap[1], filter, 3));
    return sum;
}

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    return kerf_accumulated(accumulated(reference, index));
}

static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index)
{
    return kerf_requantizes(accumulated(reference, index), results, index);
}

const kerf_op kerf_op_integer_conv2d = {
    .name = "integer_conv2d",
    .formula = "output = bias + input correlated with weight, less their zero points",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_CODES,
    .params = params,
    .tensors = kerf_integer_product_tensors,
    .shape = shape,
    .constrain = kerf_quantized_constrain,
    .integer = integer,
};

const kerf_op kerf_op_quantized_conv2d = {
    .name = "quantized_conv2d",
    .formula = "output = requantize(integer_conv2d)",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_CODES,
    .params = params,
    .tensors = kerf_quantized_product_tensors,
    .shape = shape,
    .constrain = kerf_quantized_constrain,
    .accepts = accepts,
};
