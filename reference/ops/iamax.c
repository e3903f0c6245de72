#include "reference/families/blas.h"

enum { N };
enum { X, RESULT };

static const kerf_param params[] = {[N] = KERF_SIZE_PARAM("n"), {0}};

static const kerf_operand tensors[] = {
    [X] = {.name = "x"}, [RESULT] = {"result", KERF_OUTPUT, KERF_I64}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[X] = kerf_vector(args->params[N].value);
    shapes[RESULT] = (kerf_shape){.rank = 0};
    return args->params[N].value;
}

/* result = the first i, from 0, with the largest |x[i]|; 0 if x is empty; open if x has a NaN */
static kerf_integer element(const kerf_reference *reference, const int64_t *index)
{
    (void)index;
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    int64_t best = 0;
    double largest = 0;
    for (int64_t i = 0; i < reference->args.params[N].value; i++) {
        const double size = fabs(kerf_scalar_at(reference, X, i));
        if (isnan(size))
            return (kerf_integer){.open = true};
        if (size > largest) {
            largest = size;
            best = i;
        }
    }
    const bool flushed =
        arithmetic->contract.flush_to_zero && largest > 0 && largest < arithmetic->min_normal;
    return (kerf_integer){(uint64_t)best, flushed};
}

const kerf_op kerf_op_iamax = {
    .name = "iamax",
    .formula = "result = the first index of the largest |x[i]|",
    .authority = "Netlib",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .integer = element,
};
