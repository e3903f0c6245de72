#include "reference/families/blas.h"

enum { N, ALPHA };
enum { X };

static const kerf_param params[] = {
    [N] = KERF_SIZE_PARAM("n"), [ALPHA] = {"alpha", KERF_SCALAR, .plain = 1}, {0}};

static const kerf_operand tensors[] = {[X] = {.name = "x", .role = KERF_IN_OUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[X] = kerf_vector(args->params[N].value);
    return 1;
}

/* x[i] = alpha * x[i]. Netlib has no quick return for alpha = 0, so 0 * NaN stays NaN. */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    return kerf_mul(&reference->arithmetic, kerf_exact(reference->args.params[ALPHA].real),
                    kerf_exact(kerf_at(reference, X, index)));
}

const kerf_op kerf_op_scal = {
    .name = "scal",
    .formula = "x = alpha * x",
    .authority = "Netlib",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element,
};
