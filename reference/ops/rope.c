/* Rotary position embedding. The input is [batch, heads, length, 2 * pairs + unrotated], and the
 * tables cos and sin are [length, pairs]. */
#include "reference/families/common.h"

enum { BATCH, HEADS, LENGTH, PAIRS, UNROTATED, MODE };
enum { INPUT, COS, SIN, OUTPUT };
enum { HALF_SPLIT, INTERLEAVED };

static const char *const modes[] = {"half_split", "interleaved", NULL};

static const kerf_param params[] = {
    [BATCH] = {"batch", KERF_COUNT, .plain = 1},
    [HEADS] = {"heads", KERF_COUNT, .plain = 1},
    [LENGTH] = KERF_SIZE_PARAM("length"),
    [PAIRS] = KERF_SIZE_PARAM("pairs"),
    [UNROTATED] = {"unrotated", KERF_SIZE, .optional = true},
    [MODE] = {"mode", KERF_CHOICE, .choices = modes},
    {0},
};

static const kerf_operand tensors[] = {
    [INPUT] = {"input"}, [COS] = {"cos"}, [SIN] = {"sin"}, [OUTPUT] = {"output", KERF_OUTPUT}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t width = 2 * p[PAIRS].value + p[UNROTATED].value;
    shapes[INPUT] = (kerf_shape){4, {p[BATCH].value, p[HEADS].value, p[LENGTH].value, width}};
    shapes[OUTPUT] = shapes[INPUT];
    shapes[COS] = shapes[SIN] = (kerf_shape){2, {p[LENGTH].value, p[PAIRS].value}};
    return 2;
}

/* (a, b) becomes (a cos - b sin, b cos + a sin). Pair j is the elements 2j and 2j + 1 if
 * interleaved, and otherwise j and j + pairs. */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const int64_t pairs = p[PAIRS].value;
    const int64_t at = kerf_position(reference, INPUT, index);
    const double own = kerf_scalar_at(reference, INPUT, at);
    if (index[3] >= 2 * pairs)
        return kerf_exact(own);
    const bool interleaved = p[MODE].value == INTERLEAVED;
    const bool second = interleaved ? index[3] % 2 == 1 : index[3] >= pairs;
    const int64_t distance = interleaved ? 1 : pairs;
    const int64_t angle[KERF_MAX_RANK] = {index[2], interleaved ? index[3] / 2 : index[3] % pairs};
    const double other = second ? kerf_scalar_at(reference, INPUT, at - distance)
                                : -kerf_scalar_at(reference, INPUT, at + distance);
    kerf_sum sum = {0};
    kerf_sum_product(&sum, own, kerf_at(reference, COS, angle));
    kerf_sum_product(&sum, other, kerf_at(reference, SIN, angle));
    return kerf_sum_total(&reference->arithmetic, sum);
}

const kerf_op kerf_op_rope = {
    .name = "rope",
    .formula = "output = pairs of input, each turned by the angle of its cos and sin",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .real = element,
};
