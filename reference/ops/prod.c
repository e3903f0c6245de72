#include "reference/families/line.h"
#include "reference/families/mixed.h"
#include "reference/families/product.h"

/* output[index] = product over steps along the reduced axes of input[index + step] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_line line = kerf_reduced_line(reference, index);
    kerf_product product = {0};
    for (int64_t i = 0; i < line.length; i++)
        kerf_product_times(&reference->arithmetic, &product,
                           kerf_converted_at(reference, kerf_line_at(&line, i)));
    return kerf_product_total(&reference->arithmetic, product);
}

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    const kerf_line line = kerf_reduced_line(reference, index);
    kerf_integer product = {.value = 1};
    for (int64_t i = 0; i < line.length; i++)
        kerf_mixed_multiply(reference, kerf_line_at(&line, i), &product);
    return product;
}

const kerf_op kerf_op_prod = {
    .name = "prod",
    .formula = "output = the product of input over any axes",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_REALS_AND_BOOL,
    .out_dtypes = KERF_REALS_AND_BOOL,
    .params = kerf_reduction_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_reduction_shape,
    .real = element,
    .integer = integer,
};
