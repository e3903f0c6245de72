#include "reference/families/blas.h"

enum { N };
enum { X };

/* result = sum over i of |re x[i]| + |im x[i]| */
KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    (void)index;
    kerf_sum sum = {0};
    for (int64_t i = 0; i < parts * reference->args.params[N].value; i++)
        kerf_sum_product(&sum, fabs(kerf_scalar_at(reference, X, i)), 1);
    return (kerf_complex){kerf_sum_total(&reference->arithmetic, sum)};
}

KERF_FORMS(element)

const kerf_op kerf_op_asum = {
    .name = "asum",
    .formula = "result = sum of |re x[i]| + |im x[i]|",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = kerf_length_params,
    .tensors = kerf_vector_norm_tensors,
    .shape = kerf_vector_norm_shape,
    .real = element_real,
    .complex_pair = element_complex,
};
