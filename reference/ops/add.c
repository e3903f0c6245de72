#include "reference/families/binary.h"

static kerf_real part_sum(const kerf_reference *reference, const int64_t *index, int part)
{
    return kerf_add(&reference->arithmetic,
                    kerf_exact(kerf_broadcast_at(reference, KERF_BINARY_A, index, part)),
                    kerf_exact(kerf_broadcast_at(reference, KERF_BINARY_B, index, part)));
}

static kerf_real real(const kerf_reference *reference, const int64_t *index)
{
    return kerf_binary_clamped(reference, part_sum(reference, index, 0));
}

static kerf_complex complex_pair(const kerf_reference *reference, const int64_t *index)
{
    return (kerf_complex){part_sum(reference, index, 0), part_sum(reference, index, 1)};
}

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    return (kerf_integer){.value = kerf_broadcast_integer(reference, KERF_BINARY_A, index) +
                                   kerf_broadcast_integer(reference, KERF_BINARY_B, index)};
}

const kerf_op kerf_op_add = {
    .name = "add",
    .formula = "output = clamp(a + b)",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS | KERF_COMPLEXES,
    .params = kerf_binary_params,
    .tensors = kerf_binary_tensors,
    .shape = kerf_binary_shape,
    .real = real,
    .complex_pair = complex_pair,
    .integer = integer,
};
