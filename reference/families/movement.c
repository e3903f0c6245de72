#include "reference/families/movement.h"

#include <math.h>
#include <string.h>

const kerf_operand kerf_masked_tensors[] = {
    {.name = "input"}, {.name = "zero"}, {.name = "output", .role = KERF_OUTPUT}, {0}};

const kerf_operand kerf_select_tensors[] = {{.name = "input"},
                                            {"index", KERF_INPUT, KERF_I64},
                                            {.name = "output", .role = KERF_OUTPUT},
                                            {0}};

const kerf_operand kerf_inset_tensors[] = {{"input"}, {"src"}, {"output", KERF_OUTPUT}, {0}};

kerf_range kerf_move_axis_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){0, args->params[KERF_MOVE_RANK].value - 1};
}

/* A mutation may ask for a range before the axis is valid again. */
int64_t kerf_move_axis_length(const kerf_args *args)
{
    const int64_t axis = kerf_clamp(args->params[KERF_MOVE_AXIS].value, 0, KERF_MAX_RANK - 1);
    return args->params[KERF_MOVE_SHAPE].at[axis];
}

/* An empty axis has no valid index. */
kerf_range kerf_move_count_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){0, kerf_move_axis_length(args) > 0 ? INFINITY : 0};
}

kerf_range kerf_move_offset_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){-INFINITY, INFINITY};
}

void kerf_move_along(const kerf_reference *reference, const int64_t *index, int64_t coordinate,
                     int64_t *at)
{
    const kerf_value *p = reference->args.params;
    for (int axis = 0; axis < p[KERF_MOVE_RANK].value; axis++)
        at[axis] = axis == p[KERF_MOVE_AXIS].value ? coordinate : index[axis];
}

bool kerf_is_copy_of(const kerf_reference *reference, const uint64_t *const *results,
                     const int64_t *index, kerf_source source)
{
    const kerf_format *format = kerf_format_of(reference->args.dtype);
    const int64_t position = kerf_position(reference, reference->output, index);
    for (int part = 0; part < format->parts; part++) {
        const uint64_t got = results[reference->output][position * format->parts + part];
        const uint64_t bits =
            reference->bits[source.tensor][source.position * format->parts + part];
        if (got != bits &&
            !(reference->arithmetic.contract.nan_by_class &&
              isnan(kerf_decode(format->scalar, got)) && isnan(kerf_decode(format->scalar, bits))))
            return false;
    }
    return true;
}

void kerf_keep_zero(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == KERF_MASKED_ZERO)
        memset(bits, 0, (size_t)kerf_format_of(args->dtype)->parts * sizeof *bits);
}

void kerf_keep_number(const kerf_args *args, uint64_t *bits)
{
    for (int part = 0; part < kerf_format_of(args->dtype)->parts; part++)
        if (isnan(kerf_decode(args->dtype, bits[part])))
            bits[part] = kerf_encode(args->dtype, NAN);
}

void kerf_wrap_indices(const kerf_tensor *tensor, int64_t length, bool from_end, uint64_t *bits)
{
    /* A small negative value counts from the end, so that small fills reach both ends. */
    for (int64_t i = kerf_elements(tensor) - 1; i >= 0; i--) {
        const int64_t given = (int64_t)bits[i];
        const int64_t index = (given % length + length) % length;
        bits[i] = (uint64_t)(from_end && given < 0 ? index - length : index);
    }
}

void kerf_keep_indices_below(const kerf_args *args, int tensor, int64_t length, uint64_t *bits)
{
    if (tensor == KERF_SELECT_INDEX)
        kerf_wrap_indices(&args->tensors[tensor], length, false, bits);
}

void kerf_keep_indices_on_axis(const kerf_args *args, int tensor, uint64_t *bits)
{
    kerf_keep_indices_below(args, tensor, kerf_move_axis_length(args), bits);
}

kerf_range kerf_gather_trim_range(const kerf_args *args, int axis)
{
    const kerf_value *p = args->params;
    return (kerf_range){
        0, axis == p[KERF_MOVE_AXIS].value ? 0 : kerf_max(0, p[KERF_MOVE_SHAPE].at[axis] - 1)};
}

const kerf_param kerf_gather_params[] = {KERF_GATHER_PARAMS, {0}};

kerf_shape kerf_gather_index_shape(const kerf_args *args)
{
    const kerf_value *p = args->params;
    kerf_shape shape = kerf_ranked_shape(args);
    for (int axis = 0; axis < shape.rank; axis++)
        shape.size[axis] -= p[KERF_MOVE_TRIM].at[axis];
    shape.size[p[KERF_MOVE_AXIS].value] = p[KERF_MOVE_COUNT].value;
    return shape;
}
