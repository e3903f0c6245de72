#include "reference/families/binary.h"

enum { RANK, SHAPE, A_BROADCAST, B_BROADCAST, A_DROPPED, B_DROPPED, OUTPUT_MIN, OUTPUT_MAX, END };
enum { OUTPUT = KERF_BINARY_B + 1 };

static kerf_range up_to_rank(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){0, args->params[RANK].value};
}

/* An operand has size 1 on the axes that it broadcasts, and lacks its `dropped` leading axes. */
const kerf_param kerf_binary_params[] = {
    [RANK] = KERF_RANK_PARAM(0),
    [SHAPE] = KERF_SHAPE_PARAM,
    [A_BROADCAST] = {"a_broadcast", KERF_CHOICE, KERF_EACH_AXIS, .optional = true,
                     .choices = kerf_flag},
    [B_BROADCAST] = {"b_broadcast", KERF_CHOICE, KERF_EACH_AXIS, .optional = true,
                     .choices = kerf_flag},
    [A_DROPPED] = {"a_dropped", KERF_COUNT, .optional = true, .range = up_to_rank},
    [B_DROPPED] = {"b_dropped", KERF_COUNT, .optional = true, .range = up_to_rank},
    [OUTPUT_MIN] = KERF_OUTPUT_MIN_PARAM,
    [OUTPUT_MAX] = KERF_OUTPUT_MAX_PARAM,
    [END] = {0},
};

const kerf_operand kerf_binary_tensors[] = {
    {.name = "a"}, {.name = "b"}, {.name = "output", .role = KERF_OUTPUT}, {0}};

int64_t kerf_binary_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int rank = (int)p[RANK].value;
    shapes[OUTPUT] = (kerf_shape){.rank = rank, .size = {1, 1, 1, 1, 1, 1}};
    for (int operand = KERF_BINARY_A; operand <= KERF_BINARY_B; operand++) {
        const int dropped = (int)p[A_DROPPED + operand].value;
        shapes[operand] = (kerf_shape){.rank = rank - dropped};
        for (int axis = dropped; axis < rank; axis++) {
            const int64_t size = p[A_BROADCAST + operand].at[axis] ? 1 : p[SHAPE].at[axis];
            shapes[operand].size[axis - dropped] = size;
            if (size != 1)
                shapes[OUTPUT].size[axis] = size;
        }
    }
    return 1;
}

static int64_t broadcast_position(const kerf_reference *reference, int tensor, const int64_t *index)
{
    const kerf_tensor *operand = &reference->args.tensors[tensor];
    const int dropped = reference->args.tensors[OUTPUT].rank - operand->rank;
    int64_t own[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < operand->rank; axis++)
        own[axis] = operand->shape[axis] == 1 ? 0 : index[axis + dropped];
    return kerf_position(reference, tensor, own);
}

uint64_t kerf_broadcast_integer(const kerf_reference *reference, int tensor, const int64_t *index)
{
    return kerf_integer_at(reference, tensor, broadcast_position(reference, tensor, index));
}

double kerf_broadcast_at(const kerf_reference *reference, int tensor, const int64_t *index,
                         int part)
{
    const int parts = kerf_format_of(reference->args.dtype)->parts;
    return kerf_scalar_at(reference, tensor,
                          broadcast_position(reference, tensor, index) * parts + part);
}

kerf_real kerf_binary_clamped(const kerf_reference *reference, kerf_real x)
{
    return kerf_clamped(reference, OUTPUT_MIN, x);
}
