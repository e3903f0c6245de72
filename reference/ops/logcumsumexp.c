/* docs/ops/statistics.md derives the bound. */
#include "reference/families/exponentials.h"
#include "reference/families/scan.h"
#include "reference/precision.h"

enum { INPUT };

typedef struct {
    long double value;
    int64_t terms; /* that are not -infinity */
} running_log;

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    return KERF_EXP_COST * kerf_scan_shape(args, shapes);
}

static void add(const kerf_reference *reference, int64_t position, void *state)
{
    running_log *sum = state;
    const long double x = kerf_scalar_at(reference, INPUT, position);
    const long double larger = fmaxl(sum->value, x);
    sum->terms += x != -INFINITY;
    if (isnan(x) || isnan(sum->value))
        sum->value = NAN;
    else
        sum->value = isinf(larger) ? larger : larger + log1pl(expl(-fabsl(sum->value - x)));
}

/* output[i] = log(sum over j <= i of exp(input[j])) */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    running_log sum = {-INFINITY, 0};
    kerf_scan_to(reference, (kerf_scan){add, sizeof sum}, index, &sum);
    kerf_real result = kerf_function(arithmetic, sum.value);
    if (!isfinite(sum.value))
        return result;
    const long double gamma = kerf_gamma(arithmetic, sum.terms);
    if (gamma == INFINITY)
        return kerf_anything();
    result.error += (gamma + 8 * (long double)sum.terms * KERF_REFERENCE_UNIT) *
                    (fabsl(sum.value) + 4 * arithmetic->contract.ulps + 4);
    return result;
}

const kerf_op kerf_op_logcumsumexp = {
    .name = "logcumsumexp",
    .formula = "output = log(the running sum of exp(input)) along an axis",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = kerf_line_params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .landmarks = kerf_softmax_landmarks,
    .real = element,
};
