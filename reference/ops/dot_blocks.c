#include "reference/families/block_product.h"

enum { FORMAT, BLOCKS };
enum { WEIGHT, INPUT, RESULT };

static const kerf_param params[] = {KERF_BLOCK_FORMAT_PARAM, KERF_SIZE_PARAM("blocks"), {0}};

static const kerf_operand tensors[] = {
    {"weight", KERF_INPUT, KERF_I8}, {"input", KERF_INPUT, KERF_I8}, {"result", KERF_OUTPUT}, {0}};

static int64_t length_of(const kerf_args *args)
{
    return args->params[BLOCKS].value * kerf_block_format_of(args)->values;
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_block_format *format = kerf_block_format_of(args);
    const kerf_block_format *partner = format->partner;
    shapes[WEIGHT] = (kerf_shape){2, {args->params[BLOCKS].value, format->bytes}};
    shapes[INPUT] = (kerf_shape){2, {length_of(args) / partner->values, partner->bytes}};
    shapes[RESULT] = (kerf_shape){0};
    return length_of(args);
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    const kerf_block_format *format = kerf_block_format_of(args);
    kerf_constrain_blocks(tensor == WEIGHT ? format : format->partner, &args->tensors[tensor], true,
                          bits);
}

static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    (void)index;
    return kerf_dot_of_blocks(reference, reference->bits[WEIGHT], reference->bits[INPUT],
                              length_of(&reference->args));
}

const kerf_op kerf_op_dot_blocks = {
    .name = "dot_blocks",
    .formula = "result = weight . input, whose blocks have 8-bit codes",
    .authority = "gguf",
    .dtypes = KERF_DTYPE_BIT(KERF_F32),
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .real = element,
};
