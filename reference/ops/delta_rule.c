/* Recurrences that also take a product of the state out of it. Row j of a head's state belongs to
 * value j, and depends on no other row. The bound follows the tokens one by one. */
#include "reference/families/activation.h"
#include "reference/families/exponentials.h"
#include "reference/families/recurrence.h"

enum { SEQUENCES, TOKENS, HEADS, SIZE, GATE_PER_KEY };
enum { QUERY, KEY, VALUE, STATE, OUTPUT, FINAL_STATE, GATE, BETA, DECAY = GATE, PAIR = BETA };
enum { LONGEST_ROW = 256 };

static kerf_range size_range(const kerf_args *args, int axis)
{
    (void)args;
    (void)axis;
    return (kerf_range){1, LONGEST_ROW};
}

/* clang-format off */
#define SHARED_PARAMS \
    {"sequences", KERF_COUNT, .plain = 1}, KERF_SIZE_PARAM("tokens"), {"heads", KERF_COUNT, .plain = 1}, \
    {"head_size", KERF_SIZE, .plain = 1, .range = size_range}
#define SHARED_TENSORS \
    {"query"}, {"key"}, {"value"}, {"state"}, {"output", KERF_OUTPUT}, {"final_state", KERF_OUTPUT}
/* clang-format on */

static const kerf_param delta_params[] = {SHARED_PARAMS, KERF_FLAG_PARAM("gate_per_key"), {0}};
static const kerf_param wkv_params[] = {SHARED_PARAMS, {0}};
static const kerf_operand delta_tensors[] = {SHARED_TENSORS, {"gate"}, {"beta"}, {0}};
static const kerf_operand wkv_tensors[] = {SHARED_TENSORS, {"decay"}, {"ab"}, {0}};

static int64_t shared_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t size = p[SIZE].value;
    for (int tensor = 0; args->op->tensors[tensor].name; tensor++)
        shapes[tensor] =
            (kerf_shape){4, {p[SEQUENCES].value, p[TOKENS].value, p[HEADS].value, size}};
    shapes[STATE] = shapes[FINAL_STATE] =
        (kerf_shape){4, {p[SEQUENCES].value, p[HEADS].value, size, size}};
    return KERF_EXP_COST * kerf_recurrence_cost(p[TOKENS].value, size) + size;
}

/* `ab` is all sequences of a, and then all of b. */
static int64_t wkv_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t cost = shared_shape(args, shapes);
    shapes[PAIR] =
        (kerf_shape){4, {2 * p[SEQUENCES].value, p[TOKENS].value, p[HEADS].value, p[SIZE].value}};
    return cost;
}

static int64_t delta_shape(const kerf_args *args, kerf_shape *shapes)
{
    const kerf_value *p = args->params;
    const int64_t cost = shared_shape(args, shapes);
    shapes[BETA] = (kerf_shape){4, {p[SEQUENCES].value, p[TOKENS].value, p[HEADS].value, 1}};
    shapes[GATE] = shapes[p[GATE_PER_KEY].value ? KEY : BETA];
    return cost;
}

/* Models normalize these vectors, or the state would grow without limit. The limit is a power of
 * two below 1 / sqrt(head_size), and a larger element keeps only its sign and significand. */
static void keep_short(const kerf_tensor *tensor, uint64_t *bits)
{
    const int exponent = -ilogb(2 * (double)tensor->shape[3] - 1) / 2 - 1;
    for (int64_t i = kerf_elements(tensor) - 1; i >= 0; i--) {
        const long double x = kerf_decode(tensor->dtype, bits[i]);
        if (!(fabsl(x) <= ldexpl(1, exponent)))
            bits[i] =
                kerf_encode(tensor->dtype, isfinite(x) ? ldexpl(x, exponent - 1 - ilogbl(x)) : 0);
    }
}

static void constrain_delta(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == KEY)
        keep_short(&args->tensors[tensor], bits);
    else if (tensor == GATE)
        kerf_keep_between(&args->tensors[tensor], -20, 0, bits);
    else if (tensor == BETA)
        kerf_keep_between(&args->tensors[tensor], 0, 1, bits);
}

static void constrain_wkv(const kerf_args *args, int tensor, uint64_t *bits)
{
    if (tensor == PAIR)
        keep_short(&args->tensors[tensor], bits);
    else if (tensor == DECAY)
        kerf_keep_between(&args->tensors[tensor], 0, 1, bits);
}

typedef struct {
    const kerf_reference *reference;
    int64_t sequence, token, head, j, size;
    kerf_real cells[LONGEST_ROW];
} row;

/* Element i of the token's vector, or its only one. */
static kerf_real given(const row *r, int tensor, int64_t i)
{
    const int64_t length = r->reference->args.tensors[tensor].shape[3];
    const int64_t index[KERF_MAX_RANK] = {r->sequence, r->token, r->head, i % length};
    return kerf_exact(kerf_at(r->reference, tensor, index));
}

static kerf_real dot(const row *r, int tensor)
{
    const kerf_arithmetic *a = &r->reference->arithmetic;
    kerf_terms sum = {0};
    for (int64_t i = 0; i < r->size; i++)
        kerf_terms_add(a, &sum, kerf_mul(a, r->cells[i], given(r, tensor, i)));
    return kerf_terms_total(a, sum);
}

/* row = row * e^gate, and then row += beta * (value[j] - row . key) * key */
static void delta_step(row *r)
{
    const kerf_arithmetic *a = &r->reference->arithmetic;
    for (int64_t i = 0; i < r->size; i++)
        r->cells[i] = kerf_mul(a, r->cells[i], kerf_exponential(a, given(r, GATE, i)));
    const kerf_real gap = kerf_add(a, given(r, VALUE, r->j), kerf_negated(dot(r, KEY)));
    const kerf_real delta = kerf_mul(a, gap, given(r, BETA, 0));
    for (int64_t i = 0; i < r->size; i++)
        r->cells[i] = kerf_add(a, r->cells[i], kerf_mul(a, delta, given(r, KEY, i)));
}

/* row = row * decay + (row . a) * b + value[j] * key */
static void wkv_step(row *r)
{
    const kerf_arithmetic *a = &r->reference->arithmetic;
    const kerf_real read = dot(r, PAIR);
    const int64_t b[KERF_MAX_RANK] = {r->reference->args.params[SEQUENCES].value + r->sequence,
                                      r->token, r->head};
    const double *written = &r->reference->values[PAIR][kerf_position(r->reference, PAIR, b)];
    for (int64_t i = 0; i < r->size; i++) {
        kerf_terms sum = {0};
        kerf_terms_add(a, &sum, kerf_mul(a, r->cells[i], given(r, DECAY, i)));
        kerf_terms_add(a, &sum, kerf_mul(a, read, kerf_exact(written[i])));
        kerf_terms_add(a, &sum, kerf_mul(a, given(r, VALUE, r->j), given(r, KEY, i)));
        r->cells[i] = kerf_terms_total(a, sum);
    }
}

typedef void row_step(row *r);

/* Takes a row from its first state through so many tokens. */
static void advance(row *r, int64_t tokens, row_step *step)
{
    for (int64_t i = 0; i < r->size; i++)
        r->cells[i] = kerf_exact(
            kerf_at(r->reference, STATE, (int64_t[KERF_MAX_RANK]){r->sequence, r->head, r->j, i}));
    for (int64_t token = 0; token < tokens; token++) {
        r->token = token;
        step(r);
    }
}

/* row . query after a token's step, or a cell of the final state */
static kerf_real element(const kerf_reference *reference, const int64_t *index, row_step *step)
{
    const kerf_value *p = reference->args.params;
    if (reference->output == OUTPUT) {
        row r = {reference, index[0], 0, index[2], index[3], p[SIZE].value};
        advance(&r, index[1] + 1, step);
        return dot(&r, QUERY);
    }
    const int64_t first = kerf_position(reference, FINAL_STATE, index) - index[3];
    bool known;
    const kerf_real *cell = kerf_remember(reference, first + index[3], &known);
    if (known)
        return *cell;
    row r = {reference, index[0], 0, index[1], index[2], p[SIZE].value};
    advance(&r, p[TOKENS].value, step);
    for (int64_t i = 0; i < r.size; i++)
        *kerf_remember(reference, first + i, &known) = r.cells[i];
    return r.cells[index[3]];
}

static kerf_real delta_rule(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *a = &reference->arithmetic;
    const kerf_real result = element(reference, index, delta_step);
    const long double scale = 1 / sqrtl((long double)reference->args.params[SIZE].value);
    return reference->output == OUTPUT ? kerf_mul(a, result, kerf_rounded(a, scale, 2)) : result;
}

static kerf_real wkv(const kerf_reference *reference, const int64_t *index)
{
    return element(reference, index, wkv_step);
}

const kerf_op kerf_op_gated_delta_rule = {
    .name = "gated_delta_rule",
    .formula = "state = state diag(e^gate), state += beta (value - state key) key^T, output = "
               "state query / sqrt(head_size)",
    .authority = "NumPy",
    .dtypes = KERF_FLOATS,
    .params = delta_params,
    .tensors = delta_tensors,
    .shape = delta_shape,
    .constrain = constrain_delta,
    .real = delta_rule,
};

const kerf_op kerf_op_rwkv_wkv7 = {
    .name = "rwkv_wkv7",
    .formula = "state = state (diag(decay) + a b^T) + value key^T, output = state query",
    .authority = "NumPy",
    .dtypes = KERF_FLOATS,
    .params = wkv_params,
    .tensors = wkv_tensors,
    .shape = wkv_shape,
    .constrain = constrain_wkv,
    .real = wkv,
};
