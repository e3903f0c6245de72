#include "reference/families/blas.h"

const char *const kerf_blas_layouts[] = {"row_major", "column_major", NULL};
const char *const kerf_blas_transposes[] = {"none", "transpose", "conjugate", NULL};

kerf_real kerf_blas_update(const kerf_reference *reference, double alpha, kerf_sum products,
                           double beta, double old)
{
    kerf_sum rest = {0};
    if (beta != 0)
        kerf_sum_product(&rest, beta, old);
    if (alpha == 0 || (products.terms == 0 && beta == 1))
        return kerf_sum_total(&reference->arithmetic, rest);
    return kerf_sum_scaled(&reference->arithmetic, alpha, products, rest);
}
