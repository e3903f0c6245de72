#include "reference/families/binary.h"

enum { CONDITION, A, B };

static const kerf_param params[] = {KERF_THREE_OPERAND_PARAMS(condition, a, b), {0}};

static const kerf_operand tensors[] = {{.name = "condition", .dtype = KERF_BOOL},
                                       {.name = "a"},
                                       {.name = "b"},
                                       {.name = "output", .role = KERF_OUTPUT},
                                       {0}};

static kerf_source source(const kerf_reference *reference, const int64_t *index)
{
    const int chosen = kerf_broadcast_integer(reference, CONDITION, index) ? A : B;
    return (kerf_source){chosen, kerf_broadcast_position(reference, chosen, index)};
}

const kerf_op kerf_op_where = {
    .name = "where",
    .formula = "output = condition ? a : b",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = kerf_binary_shape,
    .elementwise = true,
    .copy = source,
};
