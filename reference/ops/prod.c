#include "reference/families/line.h"
#include "reference/families/polynomial.h"

enum { INPUT };

/* output[index] = product over steps along the reduced axes of input[index + step] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_line line = kerf_reduced_line(reference, index);
    if (line.length == 0)
        return kerf_exact(1);
    kerf_polynomial product = {0};
    long double least = 1; /* the smallest partial product of any order */
    for (int64_t i = 0; i < line.length; i++) {
        const kerf_polynomial factor = kerf_poly_at(reference, INPUT, kerf_line_at(&line, i));
        product = i == 0 ? factor : kerf_poly_mul(product, factor);
        least *= fminl(fabsl(factor.value), 1);
    }
    /* An infinity stays one, and keeps its sign, unless it meets a product that has vanished. */
    if (isinf(product.value) && least >= 2 * arithmetic->min_normal)
        return kerf_exact(product.value);
    return kerf_poly_total(arithmetic, product);
}

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    const kerf_line line = kerf_reduced_line(reference, index);
    uint64_t product = 1;
    for (int64_t i = 0; i < line.length; i++)
        product *= kerf_integer_at(reference, INPUT, kerf_line_at(&line, i));
    return (kerf_integer){.value = product};
}

const kerf_op kerf_op_prod = {
    .name = "prod",
    .formula = "output = the product of input over any axes",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = kerf_reduction_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_reduction_shape,
    .real = element,
    .integer = integer,
};
