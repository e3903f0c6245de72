#include "reference/families/blas.h"

enum { N };
enum { X, RESULT };

static const kerf_operand tensors[] = {
    [X] = {.name = "x"}, [RESULT] = {"result", KERF_OUTPUT, KERF_I64}, {0}};

/* The first i with the largest size, or -1 if one is NaN. A complex size is |re| + |im|, rounded
 * to `format` unless that is KERF_NO_DTYPE. */
KERF_FORMULA int64_t first_largest(const kerf_reference *reference, int parts, kerf_dtype format,
                                   long double *largest)
{
    int64_t best = 0;
    *largest = 0;
    for (int64_t i = 0; i < reference->args.params[N].value; i++) {
        const kerf_number x = kerf_number_at(reference, parts, X, i);
        const long double sum = parts == 2 ? fabsl(x.real) + fabsl(x.imaginary) : fabs(x.real);
        const long double size =
            format ? kerf_round(format, fabs(x.real) + fabs(x.imaginary)) : sum;
        if (isnan(size))
            return -1;
        if (size > *largest) {
            *largest = size;
            best = i;
        }
    }
    return best;
}

/* result = the first i, from 0, with the largest |x[i]|; 0 if x is empty; open if x has a NaN */
static kerf_integer element(const kerf_reference *reference, const int64_t *index)
{
    (void)index;
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    long double largest;
    long double changed_below = arithmetic->min_normal; /* by flushing subnormals */
    int64_t best;
    if (kerf_format_of(reference->args.dtype)->parts == 1) {
        best = first_largest(reference, 1, KERF_NO_DTYPE, &largest);
    } else {
        /* Rounding can make a tie, which a kernel with wider sums does not see. */
        best = first_largest(reference, 2, arithmetic->contract.accumulator, &largest);
        if (best != first_largest(reference, 2, KERF_NO_DTYPE, &largest))
            best = -1;
        changed_below *= 2 / arithmetic->unit;
    }
    const bool flushed =
        arithmetic->contract.flush_to_zero && largest > 0 && largest < changed_below;
    return (kerf_integer){(uint64_t)best, best < 0 || flushed};
}

const kerf_op kerf_op_iamax = {
    .name = "iamax",
    .formula = "result = the first index of the largest |x[i]|",
    .authority = "Netlib",
    .dtypes = KERF_BLAS_DTYPES,
    .params = kerf_length_params,
    .tensors = tensors,
    .shape = kerf_vector_norm_shape,
    .integer = element,
};
