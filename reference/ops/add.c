/* add and sub, which differ in the sign of b. */
#include "reference/families/binary.h"

extern const kerf_op kerf_op_sub;

static int sign_of_b(const kerf_reference *reference)
{
    return reference->args.op == &kerf_op_sub ? -1 : 1;
}

static kerf_real part_sum(const kerf_reference *reference, const int64_t *index, int part)
{
    const double a = kerf_broadcast_at(reference, KERF_BINARY_A, index, part);
    const double b = kerf_broadcast_at(reference, KERF_BINARY_B, index, part);
    return kerf_add(&reference->arithmetic, kerf_exact(a), kerf_exact(sign_of_b(reference) * b));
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
    const uint64_t a = kerf_broadcast_integer(reference, KERF_BINARY_A, index);
    const uint64_t b = kerf_broadcast_integer(reference, KERF_BINARY_B, index);
    return (kerf_integer){.value = a + (uint64_t)sign_of_b(reference) * b};
}

KERF_ARITHMETIC_SLICE(add, +)
KERF_ARITHMETIC_SLICE(sub, -)

#define SUM_FIELDS                                                                            \
    .authority = "ONNX, PyTorch", .dtypes = KERF_NUMERIC_DTYPES | KERF_COMPLEXES,             \
    .params = kerf_binary_params, .tensors = kerf_binary_tensors, .shape = kerf_binary_shape, \
    .elementwise = true, .signed_zeros = true, .real = real, .complex_pair = complex_pair,    \
    .integer = integer

const kerf_op kerf_op_add = {
    .name = "add", .formula = "output = clamp(a + b)", .slice = add_slice, SUM_FIELDS};
const kerf_op kerf_op_sub = {
    .name = "sub", .formula = "output = clamp(a - b)", .slice = sub_slice, SUM_FIELDS};
