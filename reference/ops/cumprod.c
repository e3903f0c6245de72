/* output[i] = product over j <= i of input[j] */
#include "reference/families/mixed.h"
#include "reference/families/product.h"
#include "reference/families/scan.h"

static void multiply_real(const kerf_reference *reference, int64_t position, void *product)
{
    kerf_product_times(&reference->arithmetic, product, kerf_converted_at(reference, position));
}

static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    kerf_product product = {0};
    kerf_scan_to(reference, (kerf_scan){multiply_real, sizeof product}, index, &product);
    return kerf_product_total(&reference->arithmetic, product);
}

static void multiply_integer(const kerf_reference *reference, int64_t position, void *product)
{
    kerf_mixed_multiply(reference, position, product);
}

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    kerf_integer product = {.value = 1};
    kerf_scan_to(reference, (kerf_scan){multiply_integer, sizeof product}, index, &product);
    return product;
}

const kerf_op kerf_op_cumprod = {
    .name = "cumprod",
    .formula = "output = the running product of input along an axis",
    .authority = "PyTorch",
    .dtypes = KERF_REALS,
    .params = kerf_line_params,
    .tensors = kerf_unary_tensors,
    .shape = kerf_scan_shape,
    .real = element,
    .integer = integer,
};
