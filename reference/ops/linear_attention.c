/* Attention as a recurrence. Each head has a square state, whose row i decays by decay[i] and then
 * gains key[i] * value at each token. */
#include "reference/families/recurrence.h"

enum { SEQUENCES, TOKENS, HEADS, SIZE, SCALE };
enum { QUERY, KEY, VALUE, DECAY, STATE, OUTPUT, FINAL_STATE, BONUS };

static kerf_range scale_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){-16, 16};
}

/* clang-format off */
#define SHARED_PARAMS \
    {"sequences", KERF_COUNT, .plain = 1}, KERF_SIZE_PARAM("tokens"), {"heads", KERF_COUNT, .plain = 1}, \
    KERF_SIZE_PARAM("head_size")
#define SHARED_TENSORS \
    {"query"}, {"key"}, {"value"}, {"decay"}, {"state"}, {"output", KERF_OUTPUT}, {"final_state", KERF_OUTPUT}
/* clang-format on */

static const kerf_param gated_params[] = {
    SHARED_PARAMS, {"scale", KERF_SCALAR, .plain = 1, .optional = true, .range = scale_range}, {0}};
static const kerf_param wkv_params[] = {SHARED_PARAMS, {0}};
static const kerf_operand gated_tensors[] = {SHARED_TENSORS, {0}};
static const kerf_operand wkv_tensors[] = {SHARED_TENSORS, {"bonus"}, {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t size = p[SIZE].value;
    shapes[QUERY] = shapes[KEY] = shapes[VALUE] = shapes[DECAY] = shapes[OUTPUT] =
        (kerf_shape){4, {p[SEQUENCES].value, p[TOKENS].value, p[HEADS].value, size}};
    shapes[STATE] = shapes[FINAL_STATE] =
        (kerf_shape){4, {p[SEQUENCES].value, p[HEADS].value, size, size}};
    shapes[BONUS] = (kerf_shape){2, {p[HEADS].value, size}};
    return kerf_recurrence_cost(p[TOKENS].value, size);
}

static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == DECAY)
        kerf_keep_between(&args->tensors[tensor], 0, 1, bits);
}

typedef struct {
    int64_t sequence, head, i, j;
} cell;

static kerf_polynomial gained(const kerf_reference *reference, cell c, int64_t token)
{
    return kerf_poly_mul(kerf_poly_of(reference, KEY, c.sequence, token, c.head, c.i),
                         kerf_poly_of(reference, VALUE, c.sequence, token, c.head, c.j));
}

/* state[i, j] = decay[i] * state[i, j] + key[i] * value[j], for so many tokens */
static kerf_polynomial state_after(const kerf_reference *reference, cell c, int64_t tokens)
{
    kerf_polynomial state = kerf_poly_of(reference, STATE, c.sequence, c.head, c.i, c.j);
    for (int64_t token = 0; token < tokens; token++)
        state = kerf_poly_add(
            kerf_poly_mul(state, kerf_poly_of(reference, DECAY, c.sequence, token, c.head, c.i)),
            gained(reference, c, token));
    return state;
}

typedef kerf_polynomial reading(const kerf_reference *reference, cell c, int64_t token);

/* output[j] = sum over i of query[i] * what is read from the cell [i, j] */
static kerf_real element(const kerf_reference *reference, const int64_t *index, reading *read)
{
    const kerf_value *p = reference->args.params;
    if (reference->output == FINAL_STATE)
        return kerf_poly_total(&reference->arithmetic,
                               state_after(reference,
                                           (cell){index[0], index[1], index[2], index[3]},
                                           p[TOKENS].value));
    kerf_polynomial sum = {0};
    for (cell c = {index[0], index[2], 0, index[3]}; c.i < p[SIZE].value; c.i++)
        sum = kerf_poly_add(
            sum, kerf_poly_mul(kerf_poly_of(reference, QUERY, c.sequence, index[1], c.head, c.i),
                               read(reference, c, index[1])));
    return kerf_poly_total(&reference->arithmetic, sum);
}

static kerf_polynomial new_state(const kerf_reference *reference, cell c, int64_t token)
{
    const kerf_real scale = kerf_exact(reference->args.params[SCALE].real);
    return kerf_poly_mul(state_after(reference, c, token + 1),
                         kerf_poly_factor(&reference->arithmetic, scale));
}

static kerf_polynomial old_state_and_bonus(const kerf_reference *reference, cell c, int64_t token)
{
    return kerf_poly_add(state_after(reference, c, token),
                         kerf_poly_mul(kerf_poly_of(reference, BONUS, c.head, c.i, 0, 0),
                                       gained(reference, c, token)));
}

static kerf_real gated(const kerf_reference *reference, const int64_t *index)
{
    return element(reference, index, new_state);
}

static kerf_real wkv(const kerf_reference *reference, const int64_t *index)
{
    return element(reference, index, old_state_and_bonus);
}

const kerf_op kerf_op_gated_linear_attention = {
    .name = "gated_linear_attention",
    .formula = "state = diag(decay) state + key^T value, output = scale * query state",
    .authority = "NumPy",
    .dtypes = KERF_FLOATS,
    .params = gated_params,
    .tensors = gated_tensors,
    .shape = shape,
    .constrain = constrain,
    .real = gated,
};

const kerf_op kerf_op_rwkv_wkv6 = {
    .name = "rwkv_wkv6",
    .formula =
        "output = query (state + diag(bonus) key^T value), state = diag(decay) state + key^T value",
    .authority = "NumPy",
    .dtypes = KERF_FLOATS,
    .params = wkv_params,
    .tensors = wkv_tensors,
    .shape = shape,
    .constrain = constrain,
    .real = wkv,
};
