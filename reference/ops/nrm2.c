#include "reference/families/blas.h"

enum { N };
enum { X };

/* Where squares overflow and underflow in f32 and f64, and where Blue's algorithm rescales. */
static const double landmarks[] = {0x1p64, 0x1p-63, 0x1p52, 0x1p512, 0x1p-511, 0x1p486, 0};

/* sqrt(sum over the n scalars of x[i]^2), without overflow or underflow on the way */
static kerf_real norm_of(const kerf_reference *reference, int64_t n)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    long double squares = 0;
    int64_t infinities = 0;
    for (int64_t i = 0; i < n; i++) {
        const long double x = kerf_scalar_at(reference, X, i);
        squares += x * x;
        infinities += isinf(x) != 0;
    }
    /* Scaling by the largest so far divides one infinity by the next; hypot ranks one over NaN. */
    if (!isfinite(squares))
        return (kerf_real){squares, 0, infinities + isnan(squares) > 1 ? KERF_MAY_OVERFLOW : 0};

    /* Each element may rescale the sum as s * (old / new)^2 + 1, which rounds five times. The
     * root halves that error, and rounds once itself before the scale is put back. */
    const long double norm = sqrtl(squares);
    kerf_real result = {norm, norm * kerf_gamma(arithmetic, (5 * n + 1) / 2 + 2), 0};
    if (squares == 0)
        return kerf_exact(0);
    if (arithmetic->contract.flush_to_zero)
        result.error += sqrtl((long double)n) * arithmetic->tiny;
    if (arithmetic->contract.unscaled_norm) {
        result.error += sqrtl(2 * (long double)n * arithmetic->tiny);
        if (squares * (1 + kerf_gamma(arithmetic, n)) > arithmetic->highest)
            result.alternatives |= KERF_MAY_OVERFLOW;
    }
    return result;
}

KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    (void)index;
    return (kerf_complex){norm_of(reference, parts * reference->args.params[N].value)};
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
