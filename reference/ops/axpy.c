#include "reference/families/blas.h"

enum { N, ALPHA };
enum { X, Y };

static const kerf_param params[] = {
    [N] = KERF_SIZE_PARAM("n"), [ALPHA] = {"alpha", KERF_SCALAR, .plain = 1}, {0}};

static const kerf_operand tensors[] = {
    [X] = {.name = "x"}, [Y] = {.name = "y", .role = KERF_IN_OUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[X] = shapes[Y] = kerf_vector(args->params[N].value);
    return 1;
}

/* y[i] = alpha * x[i] + y[i], and Netlib returns at once if alpha is 0 */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_real alpha = kerf_exact(reference->args.params[ALPHA].real);
    const kerf_real x = kerf_exact(kerf_at(reference, X, index));
    const kerf_real y = kerf_exact(kerf_at(reference, Y, index));
    return alpha.value == 0 ? y : kerf_add(arithmetic, kerf_mul(arithmetic, alpha, x), y);
}

const kerf_op kerf_op_axpy = {
    .name = "axpy",
    .formula = "y = alpha * x + y",
    .authority = "Netlib",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element,
};
