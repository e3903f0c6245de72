/* argmax and argmin, and the same with the extreme's value. The axis has size 1 in the output. */
#include "reference/families/extreme.h"
#include "reference/families/ranking.h"

enum { RANK, SHAPE, AXIS, TIES };
enum { INPUT, OUTPUT };
enum { ANY_TIE, FIRST_TIE, LAST_TIE };

static const char *const ties[] = {"any", "first", "last", NULL};

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(1),
    [SHAPE] = KERF_NONEMPTY_SHAPE_PARAM,
    [AXIS] = KERF_LINE_AXIS_PARAM,
    [TIES] = {"ties", KERF_CHOICE, .optional = true, .choices = ties},
    {0},
};

static const kerf_operand tensors[] = {
    [INPUT] = {.name = "input"}, [OUTPUT] = {"output", KERF_OUTPUT, KERF_I64}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const int axis = kerf_line_axis(args);
    kerf_same_shape(args, shapes);
    shapes[OUTPUT].size[axis] = 1;
    return 2 * shapes[INPUT].size[axis];
}

static int64_t paired_shape(const kerf_args *args, kerf_shape *shapes)
{
    return 2 * kerf_ranking_shape(args, 1, shapes);
}

/* input[output] is the extreme, and no element on the side that `ties` prefers is. */
static bool accepts(const kerf_reference *reference, const uint64_t *const *results,
                    const int64_t *index, kerf_sense sense)
{
    const kerf_line line = kerf_axis_line(reference, INPUT, index);
    const int64_t got =
        (int64_t)results[reference->output][kerf_position(reference, OUTPUT, index)];
    const long double best = kerf_extreme(reference, &line, sense);
    if (isnan(best) && reference->arithmetic.contract.nan_unspecified)
        return true;
    if (!reference->args.op->tensors[reference->output].dtype)
        return kerf_may_tie(reference, kerf_decode(reference->args.dtype, (uint64_t)got), best);
    if (got < 0 || got >= line.length)
        return false;
    const int64_t rule = reference->args.params[TIES].value;
    const int64_t last = rule == LAST_TIE ? line.length - 1 : got;
    for (int64_t i = rule == FIRST_TIE ? 0 : got; i <= last; i++) {
        const long double x = kerf_exact_at(reference, INPUT, kerf_line_at(&line, i));
        if (i == got ? !kerf_may_tie(reference, x, best) : x == best || isnan(x))
            return false;
    }
    return true;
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

const kerf_op kerf_op_argmax = {
    .name = "argmax",
    .formula = "output = an index of the greatest element along an axis",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .accepts = accepts_max,
};

const kerf_op kerf_op_argmin = {
    .name = "argmin",
    .formula = "output = an index of the least element along an axis",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS | KERF_INTEGERS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .accepts = accepts_min,
};

#define WITH_INDICES(label, word, checker)                                                 \
    {                                                                                      \
        .name = (label), .formula = "values = input[indices], the " word " along an axis", \
        .authority = "PyTorch", .dtypes = KERF_FLOATS | KERF_INTEGERS, .params = params,   \
        .tensors = kerf_ranking_tensors, .shape = paired_shape, .accepts = (checker),      \
    }

const kerf_op kerf_op_max_with_indices = WITH_INDICES("max_with_indices", "greatest", accepts_max);
const kerf_op kerf_op_min_with_indices = WITH_INDICES("min_with_indices", "least", accepts_min);
