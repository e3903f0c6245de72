#include "reference/families/blas.h"
#include "reference/families/mixed.h"

enum { N, CONJUGATE };
enum { X, Y, RESULT };

static const kerf_param params[] = {
    [N] = KERF_SIZE_PARAM("n"), [CONJUGATE] = KERF_FLAG_PARAM("conjugate"), {0}};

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

/* result = sum over i of x[i] * y[i], with x conjugated on request */
KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    (void)index;
    const kerf_value *p = reference->args.params;
    kerf_products sum = {0};
    for (int64_t i = 0; i < p[N].value; i++)
        kerf_products_add(
            &sum, parts,
            kerf_conjugate_if(p[CONJUGATE].value, kerf_number_at(reference, parts, X, i)),
            kerf_number_at(reference, parts, Y, i));
    return kerf_products_total(&reference->arithmetic, parts, &sum);
}

KERF_FORMS(element)

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    (void)index;
    uint64_t sum = 0;
    for (int64_t i = 0; i < reference->args.params[N].value; i++)
        sum += kerf_integer_at(reference, X, i) * kerf_integer_at(reference, Y, i);
    return (kerf_integer){.value = sum};
}

const kerf_op kerf_op_dot = {
    .name = "dot",
    .formula = "result = x . y",
    .authority = "Netlib, PyTorch",
    .dtypes = KERF_BLAS_DTYPES | KERF_EIGHT_BIT_FLOATS | KERF_INTEGERS,
    .out_dtypes = KERF_BLAS_DTYPES | KERF_INTEGERS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
    .integer = integer,
};
