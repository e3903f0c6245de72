#include "reference/families/block_formats.h"

enum { FORMAT, ROWS, BLOCKS };
enum { INPUT, OUTPUT };

static const kerf_param params[] = {
    KERF_BLOCK_FORMAT_PARAM, KERF_SIZE_PARAM("rows"), KERF_SIZE_PARAM("blocks"), {0}};

static const kerf_operand tensors[] = {
    {"input", KERF_INPUT, KERF_I8}, {"output", KERF_OUTPUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const kerf_block_format *format = kerf_block_format_of(args);
    shapes[INPUT] = (kerf_shape){2, {p[ROWS].value, p[BLOCKS].value * format->bytes}};
    shapes[OUTPUT] = (kerf_shape){2, {p[ROWS].value, p[BLOCKS].value * format->values}};
    return 2;
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    kerf_constrain_blocks(kerf_block_format_of(args), &args->tensors[tensor], false, bits);
}

/* output = scale * code + offset */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_block_format *format = kerf_block_format_of(&reference->args);
    if (!kerf_can_decode(format))
        return kerf_anything();
    const kerf_block_value x = kerf_block_value_at(format, reference->bits[INPUT],
                                                   kerf_position(reference, OUTPUT, index));
    const kerf_real product = kerf_mul(arithmetic, kerf_exact(x.scale), kerf_exact(x.code));
    return x.offset == 0 ? product : kerf_add(arithmetic, product, kerf_exact(x.offset));
}

const kerf_op kerf_op_dequantize_rows = {
    .name = "dequantize_rows",
    .formula = "output = the values of each row's blocks, in any of ggml's formats",
    .authority = "gguf",
    .dtypes = KERF_DTYPE_SPAN(KERF_F32, KERF_BF16),
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .real = element,
};
