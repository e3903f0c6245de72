#include "reference/families/binary.h"

static kerf_real real(const kerf_reference *reference, const int64_t *index)
{
    const kerf_real a = kerf_exact(kerf_broadcast_at(reference, KERF_BINARY_A, index, 0));
    const kerf_real b = kerf_exact(kerf_broadcast_at(reference, KERF_BINARY_B, index, 0));
    return kerf_binary_clamped(reference, kerf_mul(&reference->arithmetic, a, b));
}

static kerf_real two_products(const kerf_arithmetic *arithmetic, double a, double b, double c,
                              double d)
{
    kerf_sum sum = {0};
    kerf_sum_product(&sum, a, b);
    kerf_sum_product(&sum, c, d);
    kerf_real result = kerf_sum_total(arithmetic, sum);
    /* C's Annex G turns some of these NaNs back into infinities. */
    if (!isfinite(result.value))
        result.alternatives |= KERF_MAY_OVERFLOW;
    return result;
}

/* (a + bi)(c + di) = (ac - bd) + (ad + bc)i */
static kerf_complex complex_pair(const kerf_reference *reference, const int64_t *index)
{
    const double a = kerf_broadcast_at(reference, KERF_BINARY_A, index, 0);
    const double b = kerf_broadcast_at(reference, KERF_BINARY_A, index, 1);
    const double c = kerf_broadcast_at(reference, KERF_BINARY_B, index, 0);
    const double d = kerf_broadcast_at(reference, KERF_BINARY_B, index, 1);
    return (kerf_complex){two_products(&reference->arithmetic, a, c, -b, d),
                          two_products(&reference->arithmetic, a, d, b, c)};
}

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    return (kerf_integer){.value = kerf_broadcast_integer(reference, KERF_BINARY_A, index) *
                                   kerf_broadcast_integer(reference, KERF_BINARY_B, index)};
}

KERF_ARITHMETIC_SLICE(mul, *)

const kerf_op kerf_op_mul = {
    .name = "mul",
    .formula = "output = clamp(a * b)",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS | KERF_COMPLEXES,
    .params = kerf_binary_params,
    .tensors = kerf_binary_tensors,
    .shape = kerf_binary_shape,
    .elementwise = true,
    .real = real,
    .complex_pair = complex_pair,
    .integer = integer,
    .slice = mul_slice,
    .signed_zeros = true,
};
