#include "reference/families/common.h"

enum { ROWS, N, EPS };
enum { INPUT, OUTPUT };

static kerf_range eps_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){0, 4};
}

static const kerf_param params[] = {KERF_SIZE_PARAM("rows"),
                                    KERF_SIZE_PARAM("n"),
                                    {"eps", KERF_SCALAR, .plain = 0x1p-20, .range = eps_range},
                                    {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[INPUT] = shapes[OUTPUT] =
        (kerf_shape){2, {args->params[ROWS].value, args->params[N].value}};
    return 4;
}

/* max(sqrt(sum of the row's squares), eps) */
static kerf_real divisor(const kerf_reference *reference, int64_t row)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const int64_t n = reference->args.params[N].value;
    kerf_sum squares = {0};
    for (const double *x = &reference->values[INPUT][row * n]; squares.terms < n; x++)
        kerf_sum_product(&squares, *x, *x);
    const kerf_real total = kerf_stored(arithmetic, kerf_sum_total(arithmetic, squares));
    /* A maximum may keep a NaN or pass over it. */
    if (isnan(total.value))
        return kerf_anything();
    kerf_real root = kerf_sqrt(arithmetic, total);
    root.alternatives &= ~(unsigned)KERF_MAY_BE_NAN; /* no sum of squares is negative */
    return kerf_limit(arithmetic, root, reference->args.params[EPS].real, INFINITY);
}

static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    bool known;
    kerf_real *shared = kerf_remember(reference, index[0], &known);
    if (!known)
        *shared = divisor(reference, index[0]);
    return kerf_ratio(&reference->arithmetic, kerf_exact(kerf_at(reference, INPUT, index)),
                      *shared);
}

const kerf_op kerf_op_l2_norm = {
    .name = "l2_norm",
    .formula = "output = input / max(the norm of its row, eps)",
    .authority = "NumPy",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .real = element,
};
