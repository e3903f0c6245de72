#include "reference/families/binary.h"

enum { RANK, SHAPE, FIRST_BROADCAST };
enum { OUTPUT_MIN = FIRST_BROADCAST + 4 };

kerf_range kerf_dropped_range(const kerf_args *args, int axis)
{
    (void)axis;
    return (kerf_range){0, args->params[RANK].value};
}

const kerf_param kerf_binary_params[] = {KERF_TWO_OPERAND_PARAMS(a, b),
                                         [OUTPUT_MIN] = KERF_OUTPUT_MIN_PARAM,
                                         KERF_OUTPUT_MAX_PARAM,
                                         {0}};

const kerf_param kerf_broadcast_params[] = {KERF_TWO_OPERAND_PARAMS(a, b), {0}};

const kerf_operand kerf_binary_tensors[] = {
    {.name = "a"}, {.name = "b"}, {.name = "output", .role = KERF_OUTPUT}, {0}};

int64_t kerf_binary_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int rank = (int)p[RANK].value;
    int inputs = 0;
    while (args->op->tensors[inputs].role == KERF_INPUT)
        inputs++;
    kerf_shape *output = &shapes[inputs];
    *output = (kerf_shape){.rank = rank, .size = {1, 1, 1, 1, 1, 1}};
    for (int operand = 0; operand < inputs; operand++) {
        const int dropped = (int)p[FIRST_BROADCAST + inputs + operand].value;
        shapes[operand] = (kerf_shape){.rank = rank - dropped};
        for (int axis = dropped; axis < rank; axis++) {
            const int64_t size = p[FIRST_BROADCAST + operand].at[axis] ? 1 : p[SHAPE].at[axis];
            shapes[operand].size[axis - dropped] = size;
            if (size != 1)
                output->size[axis] = size;
        }
    }
    return 1;
}

int64_t kerf_broadcast_position(const kerf_reference *reference, int tensor, const int64_t *index)
{
    const kerf_tensor *operand = &reference->args.tensors[tensor];
    const int dropped = (int)reference->args.params[RANK].value - operand->rank;
    int64_t own[KERF_MAX_RANK] = {0};
    for (int axis = 0; axis < operand->rank; axis++)
        own[axis] = operand->shape[axis] == 1 ? 0 : index[axis + dropped];
    return kerf_position(reference, tensor, own);
}

uint64_t kerf_broadcast_integer(const kerf_reference *reference, int tensor, const int64_t *index)
{
    return kerf_integer_at(reference, tensor, kerf_broadcast_position(reference, tensor, index));
}

double kerf_broadcast_at(const kerf_reference *reference, int tensor, const int64_t *index,
                         int part)
{
    const int parts = kerf_format_of(reference->args.dtype)->parts;
    return kerf_scalar_at(reference, tensor,
                          kerf_broadcast_position(reference, tensor, index) * parts + part);
}

kerf_real kerf_binary_clamped(const kerf_reference *reference, kerf_real x)
{
    const kerf_value *limits = &reference->args.params[OUTPUT_MIN];
    x = kerf_clamped(reference, OUTPUT_MIN, x);
    /* What rounds to a zero may give way to a limit that is the other zero. */
    if (x.error == 0 && (limits[0].real == 0 || limits[1].real == 0) &&
        kerf_round(reference->args.dtype, x.value) == 0)
        x.error = LDBL_MIN;
    return x;
}

void kerf_binary_slice_clamped(const kerf_reference *reference, const kerf_slice *slice)
{
    kerf_slice_exact(slice);
    kerf_slice_limit(slice, &reference->args.params[OUTPUT_MIN]);
}

const double *kerf_broadcast_all(const kerf_reference *reference, int tensor, double *room)
{
    const kerf_tensor *output = &reference->args.tensors[reference->output];
    const int64_t count = kerf_elements(output);
    if (kerf_elements(&reference->args.tensors[tensor]) == count)
        return reference->values[tensor];
    int64_t index[KERF_MAX_RANK] = {0};
    for (int64_t i = 0; i < count; i++, kerf_next_index(index, output->shape, output->rank))
        room[i] =
            kerf_scalar_at(reference, tensor, kerf_broadcast_position(reference, tensor, index));
    return room;
}

static long double operand_at(const kerf_reference *reference, int tensor, const int64_t *index)
{
    return kerf_exact_at(reference, tensor, kerf_broadcast_position(reference, tensor, index));
}

static bool signals(const kerf_reference *reference, int tensor, const int64_t *index)
{
    const kerf_format *format = kerf_format_of(reference->args.tensors[tensor].dtype);
    const uint64_t bits =
        reference->bits[tensor][kerf_broadcast_position(reference, tensor, index)];
    return isnan(operand_at(reference, tensor, index)) && !(bits >> (format->precision - 2) & 1);
}

kerf_real kerf_binary_real(const kerf_reference *reference, const int64_t *index,
                           kerf_binary_rule *rule)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const long double a = operand_at(reference, KERF_BINARY_A, index);
    const long double b = operand_at(reference, KERF_BINARY_B, index);
    const long double loaded_a = kerf_loaded(reference, a);
    const long double loaded_b = kerf_loaded(reference, b);
    kerf_real result = rule(arithmetic, a, b);
    if (loaded_a == a && loaded_b == b)
        return result;
    /* Where a quiet NaN is ignored, as in hypot(inf, NaN), a signalling one need not be. */
    if (signals(reference, KERF_BINARY_A, index) || signals(reference, KERF_BINARY_B, index))
        result.alternatives |= KERF_MAY_BE_NAN;
    result = kerf_either(result, rule(arithmetic, loaded_a, b));
    result = kerf_either(result, rule(arithmetic, a, loaded_b));
    return kerf_either(result, rule(arithmetic, loaded_a, loaded_b));
}

kerf_integer kerf_binary_integer(const kerf_reference *reference, const int64_t *index,
                                 kerf_integer_rule *rule)
{
    return rule(reference->args.dtype, (int64_t)operand_at(reference, KERF_BINARY_A, index),
                (int64_t)operand_at(reference, KERF_BINARY_B, index));
}
