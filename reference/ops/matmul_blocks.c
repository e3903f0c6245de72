/* Each of the `batch` weights serves `group` neighbouring inputs. */
#include "reference/families/block_product.h"
#include "reference/families/quantized.h"

enum { FORMAT, M, N, BLOCKS, BATCH, GROUP, QUANTIZE_INPUT };
enum { WEIGHT, INPUT, OUTPUT };

static const kerf_param params[] = {
    [FORMAT] = KERF_BLOCK_FORMAT_PARAM,
    [M] = KERF_SIZE_PARAM("m"),
    [N] = KERF_SIZE_PARAM("n"),
    [BLOCKS] = KERF_SIZE_PARAM("blocks"),
    [BATCH] = {"batch", KERF_COUNT, .plain = 1, .optional = true, .min = 1},
    [GROUP] = {"group", KERF_COUNT, .plain = 1, .optional = true, .min = 1},
    [QUANTIZE_INPUT] = KERF_FLAG_PARAM("quantize_input"),
    {0},
};

static const kerf_operand tensors[] = {
    {"weight", KERF_INPUT, KERF_I8}, {"input"}, {"output", KERF_OUTPUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const kerf_block_format *format = kerf_block_format_of(args);
    const int64_t inputs = p[BATCH].value * p[GROUP].value;
    shapes[WEIGHT] = (kerf_shape){3, {p[BATCH].value, p[N].value, p[BLOCKS].value * format->bytes}};
    shapes[INPUT] = (kerf_shape){3, {inputs, p[M].value, p[BLOCKS].value * format->values}};
    shapes[OUTPUT] = (kerf_shape){3, {inputs, p[M].value, p[N].value}};
    return p[BLOCKS].value * format->values;
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == WEIGHT)
        kerf_constrain_blocks(kerf_block_format_of(args), &args->tensors[tensor], true, bits);
    else
        kerf_keep_finite(args, tensor, bits);
}

/* output[b, i, j] = weight[b / group, j] . input[b, i] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t weight[KERF_MAX_RANK] = {index[0] / p[GROUP].value, index[2]};
    const int64_t input[KERF_MAX_RANK] = {index[0], index[1]};
    return kerf_dot_with_blocks(reference,
                                &reference->bits[WEIGHT][kerf_position(reference, WEIGHT, weight)],
                                &reference->values[INPUT][kerf_position(reference, INPUT, input)],
                                reference->args.tensors[INPUT].shape[2], p[QUANTIZE_INPUT].value);
}

const kerf_op kerf_op_matmul_blocks = {
    .name = "matmul_blocks",
    .formula = "output = input dequantize_rows(weight)^T",
    .authority = "gguf",
    .dtypes = KERF_DTYPE_BIT(KERF_F32),
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .real = element,
};
