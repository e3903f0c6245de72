#include "reference/families/blas.h"
#include "reference/families/distance.h"

enum { N };

/* Where squares overflow and underflow in f32 and f64, and where Blue's algorithm rescales. */
static const double landmarks[] = {0x1p64, 0x1p-63, 0x1p52, 0x1p512, 0x1p-511, 0x1p486, 0};

KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    (void)index;
    const int64_t scalars = parts * reference->args.params[N].value;
    const kerf_line line = {0, scalars, 1, {scalars}, {1}};
    return (kerf_complex){kerf_euclidean_norm(reference, &line)};
}

KERF_FORMS(element)

const kerf_op kerf_op_nrm2 = {
    .name = "nrm2",
    .formula = "result = sqrt(x . x)",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = kerf_length_params,
    .tensors = kerf_vector_norm_tensors,
    .landmarks = landmarks,
    .shape = kerf_vector_norm_shape,
    .real = element_real,
    .complex_pair = element_complex,
};
