/* NumPy's matmul. `rank` and `shape` are those of the output's batch axes. */
#include "reference/families/contraction.h"
#include "reference/families/mixed.h"

enum { RANK, SHAPE, M, N, K, BROADCAST, A_DROPPED, B_DROPPED, VECTOR };
enum { A, B, OUTPUT };

/* Operand A is bit 0 of a choice, and B is bit 1. */
static const char *const one_operand[] = {"none", "a", "b", NULL};
static const char *const any_operands[] = {"none", "a", "b", "both", NULL};

static kerf_range rank_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){0, KERF_MAX_RANK - 2};
}

static kerf_range a_dropped_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){0, args->params[RANK].value};
}

/* One operand has all batch axes. */
static kerf_range b_dropped_range(const kerf_args *args, int axis)
{
    return args->params[A_DROPPED].value > 0 ? (kerf_range){0, 0} : a_dropped_range(args, axis);
}

static const kerf_param params[] = {
    [RANK] = {"rank", KERF_RANK, .range = rank_range},
    [SHAPE] = {"shape", KERF_COUNT, KERF_EACH_AXIS, .plain = 1},
    [M] = KERF_SIZE_PARAM("m"),
    [N] = KERF_SIZE_PARAM("n"),
    [K] = KERF_SIZE_PARAM("k"),
    [BROADCAST] = {"broadcast", KERF_CHOICE, KERF_EACH_AXIS, .optional = true,
                   .choices = one_operand},
    [A_DROPPED] = {"a_dropped", KERF_COUNT, .optional = true, .range = a_dropped_range},
    [B_DROPPED] = {"b_dropped", KERF_COUNT, .optional = true, .range = b_dropped_range},
    [VECTOR] = {"vector", KERF_CHOICE, .optional = true, .choices = any_operands},
    {0},
};

static const kerf_operand tensors[] = {
    [A] = {"a"}, [B] = {"b"}, [OUTPUT] = {"output", KERF_OUTPUT}, {0}};

static bool is_vector(const kerf_value *p, int operand)
{
    return p[VECTOR].value >> operand & 1;
}

/* The first batch axis that an operand has. A vector has none. */
static int first_axis(const kerf_value *p, int operand)
{
    return (int)p[is_vector(p, operand) ? RANK : operand == A ? A_DROPPED : B_DROPPED].value;
}

static int64_t batch_size(const kerf_value *p, int operand, int axis)
{
    const bool repeats = axis < first_axis(p, operand) || p[BROADCAST].at[axis] >> operand & 1;
    return repeats ? 1 : p[SHAPE].at[axis];
}

static void append(kerf_shape *shape, int64_t size)
{
    shape->size[shape->rank++] = size;
}

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    shapes[A] = shapes[B] = shapes[OUTPUT] = (kerf_shape){.rank = 0};
    for (int axis = 0; axis < p[RANK].value; axis++) {
        for (int operand = A; operand <= B; operand++)
            if (axis >= first_axis(p, operand))
                append(&shapes[operand], batch_size(p, operand, axis));
        if (axis >= first_axis(p, A) || axis >= first_axis(p, B))
            append(&shapes[OUTPUT], batch_size(p, batch_size(p, A, axis) == 1 ? B : A, axis));
    }
    if (!is_vector(p, A)) {
        append(&shapes[A], p[M].value);
        append(&shapes[OUTPUT], p[M].value);
    }
    append(&shapes[A], p[K].value);
    append(&shapes[B], p[K].value);
    if (!is_vector(p, B)) {
        append(&shapes[B], p[N].value);
        append(&shapes[OUTPUT], p[N].value);
    }
    return p[K].value;
}

/* The terms of one element are a[a + l] * b[b + l * columns]. */
typedef struct {
    int64_t a, b, columns;
} factors;

static factors factors_of(const kerf_value *p, const int64_t *index)
{
    factors at = {0, 0, is_vector(p, B) ? 1 : p[N].value};
    for (int axis = (int)kerf_min(first_axis(p, A), first_axis(p, B)); axis < p[RANK].value;
         axis++, index++) {
        at.a = at.a * batch_size(p, A, axis) + *index % batch_size(p, A, axis);
        at.b = at.b * batch_size(p, B, axis) + *index % batch_size(p, B, axis);
    }
    at.a = is_vector(p, A) ? 0 : (at.a * p[M].value + *index++) * p[K].value;
    at.b = is_vector(p, B) ? 0 : at.b * p[K].value * at.columns + *index;
    return at;
}

/* output[s, i, j] = sum over l of a[s, i, l] * b[s, l, j] */
KERF_FORMULA kerf_complex element(const kerf_reference *reference, const int64_t *index, int parts)
{
    const factors at = factors_of(reference->args.params, index);
    kerf_products sum = {0};
    for (int64_t l = 0; l < reference->args.params[K].value; l++)
        kerf_products_add(&sum, parts, kerf_number_at(reference, parts, A, at.a + l),
                          kerf_number_at(reference, parts, B, at.b + l * at.columns));
    return kerf_products_total(&reference->arithmetic, parts, &sum);
}

KERF_FORMS(element)

static kerf_integer integer(const kerf_reference *reference, const int64_t *index)
{
    const factors at = factors_of(reference->args.params, index);
    uint64_t sum = 0;
    for (int64_t l = 0; l < reference->args.params[K].value; l++)
        sum += kerf_integer_at(reference, A, at.a + l) *
               kerf_integer_at(reference, B, at.b + l * at.columns);
    return (kerf_integer){.value = sum};
}

/* Only where each operand has one matrix, or one for each of the output's. */
static bool slice(const kerf_reference *reference, const kerf_slice *elements)
{
    const kerf_value *p = reference->args.params;
    const int64_t m = is_vector(p, A) ? 1 : p[M].value;
    const int64_t n = is_vector(p, B) ? 1 : p[N].value;
    const int64_t k = p[K].value;
    int64_t matrices[] = {[A] = 1, [B] = 1};
    for (int axis = 0; axis < p[RANK].value; axis++)
        for (int operand = A; operand <= B; operand++)
            matrices[operand] *= batch_size(p, operand, axis);
    kerf_contraction sum = kerf_matrix_product(A, false, B, false, m, n, k);
    sum.batches = (kerf_loop){kerf_elements(&reference->args.tensors[OUTPUT]) / (m * n),
                              .a = matrices[A] > 1 ? m * k : 0, .b = matrices[B] > 1 ? k * n : 0};
    return (matrices[A] == 1 || matrices[A] == sum.batches.count) &&
           (matrices[B] == 1 || matrices[B] == sum.batches.count) &&
           kerf_contraction_slice(reference, &sum, elements);
}

const kerf_op kerf_op_matmul = {
    .name = "matmul",
    .formula = "output = a b, for matrices or vectors with batch axes that broadcast",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_BLAS_DTYPES | KERF_EIGHT_BIT_FLOATS | KERF_INTEGERS,
    .out_dtypes = KERF_BLAS_DTYPES | KERF_INTEGERS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element_real,
    .complex_pair = element_complex,
    .integer = integer,
    .slice = slice,
};
