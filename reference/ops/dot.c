#include "reference/families/blas.h"

enum { N };
enum { X, Y, RESULT };

static const kerf_param params[] = {[N] = KERF_SIZE_PARAM("n"), {0}};

static const kerf_operand tensors[] = {[X] = {.name = "x"},
                                       [Y] = {.name = "y"},
                                       [RESULT] = {.name = "result", .role = KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[X] = shapes[Y] = kerf_vector(args->params[N].value);
    shapes[RESULT] = (kerf_shape){.rank = 0};
    return args->params[N].value;
}

/* result = sum over i of x[i] * y[i] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    (void)index;
    kerf_sum sum = {0};
    for (int64_t i = 0; i < reference->args.params[N].value; i++)
        kerf_sum_product(&sum, kerf_scalar_at(reference, X, i), kerf_scalar_at(reference, Y, i));
    return kerf_sum_total(&reference->arithmetic, sum);
}

const kerf_op kerf_op_dot = {
    .name = "dot",
    .formula = "result = x . y",
    .authority = "Netlib",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element,
};
