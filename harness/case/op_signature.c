#include "harness/case/op_signature.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 32 };

/* One size, as steps on a stack. */
typedef struct {
    int32_t count;
    struct step {
        enum { NUMBER, PARAMETER, ADD = '+', SUBTRACT = '-', MULTIPLY = '*', DIVIDE = '/' } what;
        int32_t value;
    } steps[MOST_STEPS];
} expression;

typedef struct signature {
    const kerf_op *op;
    struct signature *next;
    kerf_param params[KERF_MAX_PARAMS + 1];
    kerf_operand tensors[KERF_MAX_TENSORS + 1];
    int ranks[KERF_MAX_TENSORS];
    expression sizes[KERF_MAX_TENSORS][KERF_MAX_RANK];
    uint32_t in_inputs, in_outputs; /* the parameters that their sizes name */
} signature;

static signature *signatures;

/* -1 if it has no value, which makes the case invalid. */
static int64_t evaluate(const expression *size, const kerf_value *params)
{
    int64_t stack[MOST_STEPS] = {0};
    int depth = 0;
    for (const struct step *step = size->steps; step < size->steps + size->count; step++) {
        if (step->what == NUMBER || step->what == PARAMETER) {
            stack[depth++] = step->what == NUMBER ? step->value : params[step->value].value;
            continue;
        }
        const int64_t right = stack[--depth];
        int64_t *left = &stack[depth - 1];
        if (step->what == ADD        ? __builtin_add_overflow(*left, right, left)
            : step->what == SUBTRACT ? __builtin_sub_overflow(*left, right, left)
            : step->what == MULTIPLY ? __builtin_mul_overflow(*left, right, left)
                                     : right <= 0 || *left < 0)
            return -1;
        if (step->what == DIVIDE)
            *left /= right;
    }
    return stack[0];
}

/* The terms behind an element are taken to run over the sizes that no output has. */
static int64_t shape_by_signature(const kerf_args *args, kerf_shape *shapes)
{
    const signature *s = signatures;
    while (s->op != args->op)
        s = s->next;
    for (int tensor = 0; s->tensors[tensor].name; tensor++) {
        shapes[tensor] = (kerf_shape){.rank = s->ranks[tensor]};
        for (int axis = 0; axis < s->ranks[tensor]; axis++)
            shapes[tensor].size[axis] = evaluate(&s->sizes[tensor][axis], args->params);
    }
    int64_t terms = 1;
    for (int param = 0; s->params[param].name; param++)
        if ((s->in_inputs & ~s->in_outputs) >> param & 1)
            terms =
                kerf_min(terms * kerf_clamp(args->params[param].value, 1, INT32_MAX), INT32_MAX);
    return terms;
}

typedef struct {
    const char *at;
    signature *made;
    uint32_t *named;
    int depth; /* of parentheses */
    kerf_error *error;
} reader;

static bool take(reader *r, const char *word)
{
    r->at += strspn(r->at, " \t\r\n");
    const bool found = strncmp(r->at, word, strlen(word)) == 0;
    r->at += found ? strlen(word) : 0;
    return found;
}

static bool expected(const reader *r, const char *what)
{
    return kerf_fail(r->error, "expected %s at '%.20s'; write as in 'x[b, d] w[d] -> y[b, d]'",
                     what, r->at);
}

/* NULL if none starts here. */
static const char *read_name(reader *r)
{
    take(r, "");
    const char *start = r->at;
    while (isalpha((unsigned char)*r->at) || *r->at == '_' ||
           (r->at > start && isdigit((unsigned char)*r->at)))
        r->at++;
    return r->at > start ? kerf_format_string("%.*s", (int)(r->at - start), start) : NULL;
}

static bool add_step(const reader *r, expression *size, struct step step)
{
    if (size->count == MOST_STEPS)
        return kerf_fail(r->error, "a size may have at most %d numbers, names and signs",
                         MOST_STEPS);
    size->steps[size->count++] = step;
    return true;
}

static bool read_parameter(reader *r, const char *name, expression *size)
{
    kerf_param *params = r->made->params;
    int param = 0;
    while (params[param].name && !kerf_same(params[param].name, name))
        param++;
    if (param == KERF_MAX_PARAMS)
        return kerf_fail(r->error, "an op may have at most %d parameters", KERF_MAX_PARAMS);
    if (!params[param].name)
        params[param] = (kerf_param){name, KERF_SIZE, .plain = 1};
    if ((params[param].kind != KERF_SIZE && params[param].kind != KERF_COUNT) || params[param].axes)
        return kerf_fail(r->error, "%s is no single size or count", name);
    *r->named |= UINT32_C(1) << param;
    return add_step(r, size, (struct step){PARAMETER, param});
}

/* NOLINTBEGIN(misc-no-recursion): parentheses nest at most MOST_STEPS deep */
static bool read_operations(reader *r, const char *signs, expression *size);

static bool read_factor(reader *r, expression *size)
{
    if (r->depth < MOST_STEPS && take(r, "(")) {
        r->depth++;
        const bool good = read_operations(r, "+-", size) && (take(r, ")") || expected(r, "')'"));
        r->depth--;
        return good;
    }
    const char *name = read_name(r);
    if (name)
        return read_parameter(r, name, size);
    char *end;
    const int64_t number = strtoll(r->at, &end, 10);
    if (!isdigit((unsigned char)*r->at) || number > KERF_MAX_SIZE)
        return expected(r, "a name, or a number of up to 2^20");
    r->at = end;
    return add_step(r, size, (struct step){NUMBER, (int32_t)number});
}

/* A sum of products, or with the signs of those, a product. */
static bool read_operations(reader *r, const char *signs, expression *size)
{
    for (unsigned char sign = 0;; sign = (unsigned char)*r->at++) {
        if (!(signs[0] == '+' ? read_operations(r, "*/", size) : read_factor(r, size)) ||
            (sign && !add_step(r, size, (struct step){sign})))
            return false;
        take(r, "");
        if (!*r->at || !strchr(signs, *r->at))
            return true;
    }
}
/* NOLINTEND(misc-no-recursion) */

static bool read_sizes(reader *r, int *rank, expression *sizes)
{
    if (!take(r, "["))
        return expected(r, "'['");
    for (*rank = 0; !take(r, "]"); ++*rank) {
        if (*rank > 0 && !take(r, ","))
            return expected(r, "',' or ']'");
        if (*rank == KERF_MAX_RANK)
            return kerf_fail(r->error, "a tensor may have at most %d axes", KERF_MAX_RANK);
        if (!read_operations(r, "+-", &sizes[*rank]))
            return false;
    }
    return true;
}

/* An input that is named again among the outputs is both. */
static bool read_tensor(reader *r, kerf_role role)
{
    signature *s = r->made;
    kerf_operand read = {read_name(r), role};
    expression sizes[KERF_MAX_RANK];
    int rank;
    memset(sizes, 0, sizeof sizes); /* they are compared whole */
    if (!read.name)
        return expected(r, role == KERF_INPUT ? "a tensor's name, or '->'" : "a tensor's name");
    if (take(r, ":")) {
        const char *dtype = read_name(r);
        if (!kerf_find_dtype(dtype ? dtype : "", &read.dtype, r->error))
            return false;
    }
    if (!read_sizes(r, &rank, sizes))
        return false;
    int tensor = 0;
    while (s->tensors[tensor].name && !kerf_same(s->tensors[tensor].name, read.name))
        tensor++;
    if (tensor == KERF_MAX_TENSORS)
        return kerf_fail(r->error, "an op may have at most %d tensors", KERF_MAX_TENSORS);
    if (s->tensors[tensor].name) {
        if (role == KERF_INPUT || s->tensors[tensor].role != KERF_INPUT)
            return kerf_fail(r->error, "%s is named twice on one side", read.name);
        if (s->tensors[tensor].dtype != read.dtype ||
            memcmp(s->sizes[tensor], sizes, sizeof sizes) != 0)
            return kerf_fail(r->error, "write %s the same on both sides", read.name);
        read.role = KERF_IN_OUT;
    }
    s->tensors[tensor] = read;
    s->ranks[tensor] = rank;
    memcpy(s->sizes[tensor], sizes, sizeof sizes);
    take(r, ",");
    return true;
}

bool kerf_op_apply_signature(kerf_op *op, kerf_error *error)
{
    signature *s = kerf_new(1, sizeof *s);
    reader r = {op->signature, s, &s->in_inputs, .error = error};
    s->op = op;
    s->next = signatures;
    signatures = s;
    for (int param = 0; op->params && op->params[param].name; param++) {
        if (param == KERF_MAX_PARAMS)
            return kerf_fail(error, "end its params with {0}, after at most %d", KERF_MAX_PARAMS);
        s->params[param] = op->params[param];
    }
    bool good = true;
    while (good && !take(&r, "->"))
        good = read_tensor(&r, KERF_INPUT);
    r.named = &s->in_outputs;
    while (good && take(&r, "") && *r.at)
        good = read_tensor(&r, KERF_OUTPUT);
    op->params = s->params;
    op->tensors = s->tensors;
    op->shape = shape_by_signature;
    return good || kerf_fail_in(error, "signature");
}
