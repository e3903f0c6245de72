/* cummax and cummin. A NaN beats every number. */
#include "reference/families/extreme.h"
#include "reference/families/ranking.h"
#include "reference/families/scan.h"

enum { INPUT, VALUES, INDICES };

typedef struct {
    long double best; /* times the sense */
    kerf_sense sense;
} running_extreme;

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[INDICES] = kerf_ranked_shape(args);
    return kerf_scan_shape(args, shapes);
}

static void compare(const kerf_reference *reference, int64_t position, void *state)
{
    running_extreme *running = state;
    const long double x = (int)running->sense * kerf_exact_at(reference, INPUT, position);
    if (x > running->best || isnan(x))
        running->best = x;
}

/* values[i] is the extreme of input[0..i], and indices[i] is any place up to i that holds it. */
static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index, kerf_sense sense)
{
    running_extreme running = {-INFINITY, sense};
    kerf_scan_to(reference, (kerf_scan){compare, sizeof running}, index, &running);
    if (isnan(running.best) && reference->arithmetic.contract.nan_unspecified)
        return true;
    kerf_line prefix = kerf_axis_line(reference, INPUT, index);
    prefix.length = index[kerf_line_axis(&reference->args)] + 1;
    long double chosen;
    return kerf_chosen_value(reference, results, index, &prefix, &chosen) &&
           kerf_may_tie(reference, chosen, (int)sense * running.best);
}

static bool accepts_max(const kerf_reference *reference, const uint64_t *const *results,
                        const int64_t *index)
{
    return accepts(reference, results, index, KERF_GREATEST);
}

static bool accepts_min(const kerf_reference *reference, const uint64_t *const *results,
                        const int64_t *index)
{
    return accepts(reference, results, index, KERF_LEAST);
}

#define RUNNING(label, word, checker)                                                              \
    {                                                                                              \
        .name = (label), .formula = "values = input[indices], the " word " so far on an axis",     \
        .authority = "PyTorch", .dtypes = KERF_FLOATS | KERF_INTEGERS, .params = kerf_line_params, \
        .tensors = kerf_ranking_tensors, .shape = shape, .accepts = (checker),                     \
    }

const kerf_op kerf_op_cummax = RUNNING("cummax", "greatest", accepts_max);
const kerf_op kerf_op_cummin = RUNNING("cummin", "least", accepts_min);
