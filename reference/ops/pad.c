/* pad, and its gradient by the input. */
#include "reference/families/line.h"
#include "reference/families/pooling.h"

enum { RANK, SHAPE, MODE, BEFORE, AFTER, CROP_BEFORE, CROP_AFTER, END };
enum { INPUT, VALUE, OUTPUT };
enum { GRAD_OUTPUT, GRAD_INPUT };
enum { CONSTANT, REFLECT, REPLICATE, CIRCULAR };

static const char *const modes[] = {"constant", "reflect", "replicate", "circular", NULL};

/* PyTorch's limits: a reflection is shorter than the axis, and a wrap goes round at most once. */
static kerf_range pad_range(const kerf_args *args, int axis)
{
    const int64_t length = args->params[SHAPE].at[axis];
    switch (args->params[MODE].value) {
    case REFLECT:
        return (kerf_range){0, kerf_max(0, length - 1)};
    case REPLICATE:
        return (kerf_range){0, length > 0 ? INFINITY : 0};
    case CIRCULAR:
        return (kerf_range){0, length};
    default:
        return (kerf_range){0, INFINITY};
    }
}

/* The pads that apply. A negative one cuts elements off. */
static int64_t net_before(const kerf_value *p, int axis)
{
    return p[BEFORE].at[axis] - p[CROP_BEFORE].at[axis];
}

static int64_t net_after(const kerf_value *p, int axis)
{
    return p[AFTER].at[axis] - p[CROP_AFTER].at[axis];
}

/* A reflection and an edge see what is cut off, so the cut may reach into the other end's pad. A
 * wrap needs one element to be left. */
static int64_t most_cut(const kerf_value *p, int axis, int64_t other_pad)
{
    const int64_t length = p[SHAPE].at[axis];
    if (p[MODE].value == REFLECT || p[MODE].value == REPLICATE)
        return length + other_pad;
    return length + kerf_min(0, other_pad) - (p[MODE].value == CIRCULAR && other_pad > 0);
}

static kerf_range crop_before_range(const kerf_args *args, int axis)
{
    const kerf_value *p = args->params;
    return (kerf_range){0, p[BEFORE].at[axis] + most_cut(p, axis, p[AFTER].at[axis])};
}

static kerf_range crop_after_range(const kerf_args *args, int axis)
{
    const kerf_value *p = args->params;
    return (kerf_range){0, p[AFTER].at[axis] + most_cut(p, axis, net_before(p, axis))};
}

static const kerf_param params[] = {
    [RANK] = KERF_RANK_PARAM(1),
    [SHAPE] = KERF_SHAPE_PARAM,
    [MODE] = {"mode", KERF_CHOICE, .optional = true, .choices = modes},
    [BEFORE] = {"before", KERF_COUNT, KERF_EACH_AXIS, .range = pad_range},
    [AFTER] = {"after", KERF_COUNT, KERF_EACH_AXIS, .range = pad_range},
    [CROP_BEFORE] = {"crop_before", KERF_COUNT, KERF_EACH_AXIS, .optional = true,
                     .range = crop_before_range},
    [CROP_AFTER] = {"crop_after", KERF_COUNT, KERF_EACH_AXIS, .optional = true,
                    .range = crop_after_range},
    [END] = {0},
};

static const kerf_operand tensors[] = {[INPUT] = {.name = "input"},
                                       [VALUE] = {.name = "value"},
                                       [OUTPUT] = {.name = "output", .role = KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    shapes[INPUT] = shapes[OUTPUT] = kerf_ranked_shape(args);
    shapes[VALUE] = (kerf_shape){.rank = 0};
    for (int axis = 0; axis < shapes[OUTPUT].rank; axis++)
        shapes[OUTPUT].size[axis] += net_before(args->params, axis) + net_after(args->params, axis);
    return 1;
}

/* A wrap goes round what the cuts leave. */
static int64_t period_of(const kerf_value *p, int axis)
{
    return p[SHAPE].at[axis] + kerf_min(0, net_before(p, axis)) + kerf_min(0, net_after(p, axis));
}

/* The coordinate that stands for i, which may lie outside 0..length-1; -1 for the constant. */
static int64_t source_coordinate(const kerf_value *p, int axis, int64_t i)
{
    const int64_t length = p[SHAPE].at[axis];
    if (i >= 0 && i < length)
        return i;
    switch (p[MODE].value) {
    case REFLECT:
        return i < 0 ? -i : 2 * (length - 1) - i;
    case REPLICATE:
        return kerf_clamp(i, 0, length - 1);
    case CIRCULAR: {
        const int64_t cut = kerf_max(0, -net_before(p, axis));
        const int64_t period = period_of(p, axis);
        return cut + ((i - cut) % period + period) % period;
    }
    default:
        return -1;
    }
}

/* output[i] = input[i - before], continued past the ends as the mode says */
static kerf_source element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    int64_t at[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < p[RANK].value; axis++) {
        at[axis] = source_coordinate(p, axis, index[axis] - net_before(p, axis));
        if (at[axis] < 0)
            return (kerf_source){VALUE, 0};
    }
    return (kerf_source){INPUT, kerf_position(reference, INPUT, at)};
}

static int64_t backward_shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_shape forward[OUTPUT + 1];
    shape(args, forward);
    shapes[GRAD_OUTPUT] = forward[OUTPUT];
    shapes[GRAD_INPUT] = forward[INPUT];
    int64_t terms = 1;
    for (int axis = 0; axis < forward[INPUT].rank; axis++)
        terms = kerf_capped_product(terms, 1 + forward[OUTPUT].size[axis] /
                                                   kerf_max(forward[INPUT].size[axis], 1));
    return 16 + terms;
}

/* Along one axis, the first output coordinate from `from` on that copies the input's coordinate i.
 * It is the output's length or more if there is none. */
static int64_t next_copy(const kerf_value *p, int axis, int64_t i, int64_t from)
{
    const int64_t last = p[SHAPE].at[axis] - 1;
    const int64_t shift = net_before(p, axis);
    const int64_t end = shift + last + 1 + net_after(p, axis);
    const int64_t period = kerf_max(period_of(p, axis), 1);
    const int64_t wrapped = from + ((i + shift - from) % period + period) % period;
    const int64_t candidates[] = {from, shift - i, shift + i, shift + 2 * last - i, wrapped};
    int64_t first = end;
    for (size_t c = 0; c < sizeof candidates / sizeof *candidates; c++)
        if (candidates[c] >= from && candidates[c] < first &&
            source_coordinate(p, axis, candidates[c] - shift) == i)
            first = candidates[c];
    return first;
}

/* grad_input[i] = the sum of grad_output over the elements that are copies of input[i] */
static kerf_real backward_element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    const kerf_tensor *grad = &reference->args.tensors[GRAD_OUTPUT];
    int64_t first[KERF_MAX_RANK] = {0};
    int64_t at[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < grad->rank; axis++) {
        at[axis] = first[axis] = next_copy(p, axis, index[axis], 0);
        if (first[axis] >= grad->shape[axis])
            return kerf_exact(0);
    }
    kerf_sum sum = {0};
    for (int axis = 0; axis >= 0;) {
        kerf_sum_product(&sum, kerf_at(reference, GRAD_OUTPUT, at), 1);
        for (axis = grad->rank - 1; axis >= 0; axis--) {
            at[axis] = next_copy(p, axis, index[axis], at[axis] + 1);
            if (at[axis] < grad->shape[axis])
                break;
            at[axis] = first[axis];
        }
    }
    return kerf_sum_total(&reference->arithmetic, sum);
}

const kerf_op kerf_op_pad = {
    .name = "pad",
    .formula = "output = input, continued by a constant, reflection, its edge or wrapping",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_ALL_DTYPES,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .copy = element,
};

const kerf_op kerf_op_pad_backward = {
    .name = "pad_backward",
    .formula = "grad_input = the sum of grad_output over the copies of each element",
    .authority = "PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_pool_gradient_tensors,
    .shape = backward_shape,
    .real = backward_element,
};
