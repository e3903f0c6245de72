/* kthvalue and median. NaN ranks above every number. The axis has size 1 in the outputs. */
#include "reference/families/ranking.h"

enum { RANK, SHAPE, AXIS, K, SKIP_NAN = K };
enum { INPUT };

static kerf_range k_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){1, args->params[SHAPE].at[kerf_line_axis(args)]};
}

#define LINE_PARAMS KERF_RANK_PARAM(1), KERF_NONEMPTY_SHAPE_PARAM, KERF_LINE_AXIS_PARAM

static const kerf_param kth_params[] = {
    LINE_PARAMS, {"k", KERF_SIZE, .plain = 1, .range = k_range}, {0}};
static const kerf_param median_params[] = {LINE_PARAMS, KERF_FLAG_PARAM("skip_nan"), {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    return 2 * kerf_ranking_shape(args, 1, shapes);
}

static int64_t count_nans(const kerf_reference *reference, const kerf_line *line)
{
    int64_t nans = 0;
    for (int64_t i = 0; i < line->length; i++)
        nans += isnan(kerf_exact_at(reference, INPUT, kerf_line_at(line, i))) != 0;
    return nans;
}

/* Fewer than k elements rank below the result, and with those that tie there are at least k. */
static bool is_kth(const kerf_reference *reference, const uint64_t *const *results,
                   const int64_t *index, const kerf_line *line, int64_t k)
{
    if (reference->arithmetic.contract.nan_unspecified && count_nans(reference, line) > 0)
        return true;
    long double chosen;
    if (!kerf_chosen_value(reference, results, index, line, &chosen))
        return false;
    int64_t below = 0;
    int64_t ties = 0;
    for (int64_t i = 0; i < line->length; i++) {
        const long double x = kerf_exact_at(reference, INPUT, kerf_line_at(line, i));
        if (kerf_may_tie(reference, x, chosen))
            ties++;
        else
            below += x < chosen || isnan(chosen);
    }
    return below < k && k <= below + ties;
}

static bool accepts_kth(const kerf_reference *reference, const uint64_t *const *results,
                        const int64_t *index)
{
    const kerf_line line = kerf_axis_line(reference, INPUT, index);
    return is_kth(reference, results, index, &line, reference->args.params[K].value);
}

/* The lower of two middle elements. A NaN is the result, unless NaNs are skipped. */
static bool accepts_median(const kerf_reference *reference, const uint64_t *const *results,
                           const int64_t *index)
{
    const kerf_line line = kerf_axis_line(reference, INPUT, index);
    const int64_t numbers = line.length - count_nans(reference, &line);
    const bool is_nan =
        reference->args.params[SKIP_NAN].value ? numbers == 0 : numbers < line.length;
    return is_kth(reference, results, index, &line, is_nan ? line.length : (numbers + 1) / 2);
}

const kerf_op kerf_op_kthvalue = {
    .name = "kthvalue",
    .formula = "values = input[indices], the k-th least along an axis",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = kth_params,
    .tensors = kerf_ranking_tensors,
    .shape = shape,
    .accepts = accepts_kth,
};

const kerf_op kerf_op_median = {
    .name = "median",
    .formula = "values = input[indices], the lower median along an axis",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = median_params,
    .tensors = kerf_ranking_tensors,
    .shape = shape,
    .accepts = accepts_median,
};
