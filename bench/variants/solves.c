/* Correct triangular solves that round differently from each other. The oracle must accept all. */
#include "kerf/target.h"

#include <math.h>

enum { BY_COLUMNS = 1, FUSED = 2, RECIPROCAL = 4, ALPHA_LAST = 8, SKIPS_ZEROS = 16 };

/* a x = alpha * x, in place, where a is lower triangular. Steps are in elements. */
typedef struct {
    unsigned manner;
    bool single, unit_diagonal;
    int64_t order;
    double alpha;
    const void *a;
    int64_t a_first, row_step, column_step;
    void *x;
    int64_t x_first, x_step;
} solve;

/* An f64 product, difference or quotient of two f32 values rounds to the right f32 value. */
static double rounded(const solve *s, double value)
{
    return s->single ? (float)value : value;
}

static double load(const solve *s, const void *data, int64_t at)
{
    return s->single ? ((const float *)data)[at] : ((const double *)data)[at];
}

static double a_at(const solve *s, int64_t i, int64_t j)
{
    return load(s, s->a, s->a_first + i * s->row_step + j * s->column_step);
}

static double x_at(const solve *s, int64_t i)
{
    return load(s, s->x, s->x_first + i * s->x_step);
}

static void set_x(const solve *s, int64_t i, double value)
{
    if (s->single)
        ((float *)s->x)[s->x_first + i * s->x_step] = (float)value;
    else
        ((double *)s->x)[s->x_first + i * s->x_step] = value;
}

static double less_product(const solve *s, double sum, double a, double x)
{
    if (!(s->manner & FUSED))
        return rounded(s, sum - rounded(s, a * x));
    return s->single ? fmaf((float)-a, (float)x, (float)sum) : fma(-a, x, sum);
}

static double divided(const solve *s, double sum, int64_t i)
{
    if (s->unit_diagonal)
        return sum;
    return s->manner & RECIPROCAL ? sum * rounded(s, 1 / a_at(s, i, i)) : sum / a_at(s, i, i);
}

/* Each row's products are added up, nearest first, before they meet the right-hand side. */
static void by_rows(const solve *s)
{
    for (int64_t i = 0; i < s->order; i++) {
        double sum = 0;
        for (int64_t j = i - 1; j >= 0; j--)
            sum = less_product(s, sum, a_at(s, i, j), x_at(s, j));
        set_x(s, i, divided(s, rounded(s, x_at(s, i) + sum), i));
    }
}

static void by_columns(const solve *s)
{
    for (int64_t j = 0; j < s->order; j++) {
        if (s->manner & SKIPS_ZEROS && x_at(s, j) == 0)
            continue;
        set_x(s, j, divided(s, x_at(s, j), j));
        for (int64_t i = j + 1; i < s->order; i++)
            set_x(s, i, less_product(s, x_at(s, i), a_at(s, i, j), x_at(s, j)));
    }
}

static void scale(const solve *s)
{
    for (int64_t i = 0; i < s->order; i++)
        set_x(s, i, s->alpha == 0 ? 0 : s->alpha * x_at(s, i));
}

/* Solves for the unknowns that lie along `axis` of `x`, from its element `first`. */
static void solve_line(const kerf_call *call, const kerf_tensor *x, int axis, int64_t first,
                       double alpha)
{
    const kerf_tensor *a = kerf_tensor_of(call, "a");
    const bool transposed = kerf_is(call, "trans", "none") == (axis == 1);
    /* An upper triangle is a lower one, read from its last element backwards. */
    const bool backwards = kerf_is(call, "uplo", "lower") == transposed;
    const int64_t start = backwards ? a->shape[0] - 1 : 0;
    const int64_t direction = backwards ? -1 : 1;
    const solve s = {.manner = *(const unsigned *)kerf_context(call),
                     .single = a->dtype == KERF_F32,
                     .unit_diagonal = kerf_int(call, "unit_diagonal"),
                     .order = a->shape[0],
                     .alpha = alpha,
                     .a = a->data,
                     .a_first = start * (a->strides[0] + a->strides[1]),
                     .row_step = direction * a->strides[transposed],
                     .column_step = direction * a->strides[!transposed],
                     .x = x->data,
                     .x_first = first + start * x->strides[axis],
                     .x_step = direction * x->strides[axis]};
    if (!(s.manner & ALPHA_LAST))
        scale(&s);
    if (alpha != 0)
        (s.manner & BY_COLUMNS ? by_columns : by_rows)(&s);
    if (s.manner & ALPHA_LAST)
        scale(&s);
}

static kerf_status trsv(const kerf_call *call)
{
    solve_line(call, kerf_tensor_of(call, "x"), 0, 0, 1);
    return KERF_OK;
}

static kerf_status trsm(const kerf_call *call)
{
    const kerf_tensor *b = kerf_tensor_of(call, "b");
    const int axis = kerf_is(call, "side", "right");
    for (int64_t line = 0; line < b->shape[!axis]; line++)
        solve_line(call, b, axis, line * b->strides[!axis], kerf_scalar(call, "alpha"));
    return KERF_OK;
}

/* clang-format off */
#define TAKES "layout uplo trans unit_diagonal bounded_growth"
#define OF_DTYPE(name, dtype, manner) \
    {"trsv_" name, "trsv", dtype, .takes = TAKES, .layouts = "a=rows x=step|reversed", \
     .run = trsv, .context = &(const unsigned){manner}}, \
    {"trsm_" name, "trsm", dtype, .takes = TAKES " side alpha", .layouts = "a=rows b=rows", \
     .run = trsm, .context = &(const unsigned){manner}}
#define VARIANT(name, manner) \
    OF_DTYPE(name "_f32", KERF_F32, manner), OF_DTYPE(name "_f64", KERF_F64, manner)
/* clang-format on */

static const kerf_kernel kernels[] = {
    VARIANT("rows", 0),
    VARIANT("rows_fma_reciprocal", FUSED | RECIPROCAL | ALPHA_LAST),
    VARIANT("columns_skipping", BY_COLUMNS | SKIPS_ZEROS | ALPHA_LAST),
    VARIANT("columns_fma", BY_COLUMNS | FUSED),
    VARIANT("columns_reciprocal", BY_COLUMNS | RECIPROCAL),
};

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION,
    .name = "solves",
    .summary = "correct triangular solves that round differently",
    .kernels = kernels,
    .kernel_count = KERF_COUNT_OF(kernels),
};
