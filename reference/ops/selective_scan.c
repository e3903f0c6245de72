/* Mamba's state space model. Each of the `groups` of b and c serves `group_heads` neighbouring
 * heads. A head has one rate of decay, as in Mamba-2, or one for each of its states. */
#include "reference/families/activation.h"
#include "reference/families/recurrence.h"

enum { SEQUENCES, TOKENS, GROUPS, GROUP_HEADS, HEAD_SIZE, STATES, RATE_PER_STATE };
enum { INPUT, DT, A, B, C, STATE, OUTPUT, FINAL_STATE };

static const kerf_param params[] = {
    [SEQUENCES] = {"sequences", KERF_COUNT, .plain = 1},
    [TOKENS] = KERF_SIZE_PARAM("tokens"),
    [GROUPS] = {"groups", KERF_COUNT, .plain = 1, .optional = true, .min = 1},
    [GROUP_HEADS] = {"group_heads", KERF_COUNT, .plain = 1, .min = 1},
    [HEAD_SIZE] = KERF_SIZE_PARAM("head_size"),
    [STATES] = KERF_SIZE_PARAM("states"),
    [RATE_PER_STATE] = KERF_FLAG_PARAM("rate_per_state"),
    {0},
};

static const kerf_operand tensors[] = {{"input"},
                                       {"dt"},
                                       {"a"},
                                       {"b"},
                                       {"c"},
                                       {"state"},
                                       {"output", KERF_OUTPUT},
                                       {"final_state", KERF_OUTPUT},
                                       {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t sequences = p[SEQUENCES].value;
    const int64_t tokens = p[TOKENS].value;
    const int64_t heads = p[GROUPS].value * p[GROUP_HEADS].value;
    const int64_t states = p[STATES].value;
    shapes[INPUT] = shapes[OUTPUT] =
        (kerf_shape){4, {sequences, tokens, heads, p[HEAD_SIZE].value}};
    shapes[DT] = (kerf_shape){3, {sequences, tokens, heads}};
    shapes[A] = (kerf_shape){2, {heads, p[RATE_PER_STATE].value ? states : 1}};
    shapes[B] = shapes[C] = (kerf_shape){4, {sequences, tokens, p[GROUPS].value, states}};
    shapes[STATE] = shapes[FINAL_STATE] =
        (kerf_shape){4, {sequences, heads, p[HEAD_SIZE].value, states}};
    return kerf_recurrence_cost(tokens, states);
}

/* No state grows by itself, and softplus stays below its usual threshold. */
static void constrain(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == A || tensor == DT)
        kerf_keep_between(&args->tensors[tensor], -20, tensor == A ? 0 : 20, bits);
}

typedef struct {
    int64_t sequence, head, channel, state;
} cell;

/* step = log(1 + e^dt), and the decay e^(step * a) */
static const kerf_real *step_and_decay(const kerf_reference *reference, cell c, int64_t token)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const int64_t rates = reference->args.tensors[A].shape[1];
    const int64_t at =
        kerf_position(reference, DT, (int64_t[KERF_MAX_RANK]){c.sequence, token, c.head});
    bool known;
    kerf_real *pair = kerf_remember(reference, at * rates + c.state % rates, &known);
    if (known)
        return pair;
    const kerf_real power =
        kerf_exponential(arithmetic, kerf_exact(kerf_scalar_at(reference, DT, at)));
    const double rate = kerf_scalar_at(reference, A, c.head * rates + c.state % rates);
    pair[0] =
        kerf_through(arithmetic, logl, kerf_stored(arithmetic, kerf_one_plus(arithmetic, power)));
    pair[1] = kerf_exponential(
        arithmetic, kerf_stored(arithmetic, kerf_mul(arithmetic, pair[0], kerf_exact(rate))));
    return pair;
}

static kerf_polynomial of_group(const kerf_reference *reference, int tensor, cell c, int64_t token)
{
    const int64_t group = c.head / reference->args.params[GROUP_HEADS].value;
    return kerf_poly_of(reference, tensor, c.sequence, token, group, c.state);
}

/* state = decay * state + step * input * b, for so many tokens */
static kerf_polynomial state_after(const kerf_reference *reference, cell c, int64_t tokens)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    kerf_polynomial state = kerf_poly_of(reference, STATE, c.sequence, c.head, c.channel, c.state);
    for (int64_t token = 0; token < tokens; token++) {
        const kerf_real *pair = step_and_decay(reference, c, token);
        const kerf_polynomial input =
            kerf_poly_mul(kerf_poly_factor(arithmetic, pair[0]),
                          kerf_poly_of(reference, INPUT, c.sequence, token, c.head, c.channel));
        state = kerf_poly_add(kerf_poly_mul(state, kerf_poly_factor(arithmetic, pair[1])),
                              kerf_poly_mul(input, of_group(reference, B, c, token)));
    }
    return state;
}

/* output = sum over the states of state * c */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_value *p = reference->args.params;
    if (reference->output == FINAL_STATE)
        return kerf_poly_total(&reference->arithmetic,
                               state_after(reference,
                                           (cell){index[0], index[1], index[2], index[3]},
                                           p[TOKENS].value));
    kerf_polynomial sum = {0};
    for (cell c = {index[0], index[2], index[3], 0}; c.state < p[STATES].value; c.state++)
        sum = kerf_poly_add(sum, kerf_poly_mul(state_after(reference, c, index[1] + 1),
                                               of_group(reference, C, c, index[1])));
    return kerf_poly_total(&reference->arithmetic, sum);
}

const kerf_op kerf_op_selective_scan = {
    .name = "selective_scan",
    .formula = "state = e^(step * a) * state + step * input * b, output = state . c, for step = "
               "softplus(dt)",
    .authority = "NumPy",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = tensors,
    .shape = shape,
    .constrain = constrain,
    .real = element,
};
