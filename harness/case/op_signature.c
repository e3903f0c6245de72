#include "harness/case/op_signature.h"

#include "base/text.h"
#include "harness/case/size_expression.h"
#include "harness/case/values.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_COSTS = 8, MOST_CHOICES = 32 };

typedef struct {
    struct end {
        double number;             /* NaN for the default */
        kerf_size_expression size; /* in its place, if it has steps */
    } min, max;
    bool stated, special;
} range;

typedef struct signature {
    const kerf_op *op;
    struct signature *next;
    kerf_param params[KERF_MAX_PARAMS + 1];
    kerf_operand tensors[KERF_MAX_TENSORS + 1];
    int ranks[KERF_MAX_TENSORS];
    kerf_size_expression sizes[KERF_MAX_TENSORS][KERF_MAX_RANK];
    uint32_t in_inputs, in_outputs; /* the parameters that their sizes name */
    /* Of a check. */
    kerf_range limits[KERF_MAX_PARAMS];
    range values[KERF_MAX_TENSORS];
    kerf_size_expression costs[MOST_COSTS];
    int cost_count;
} signature;

static signature *signatures;

static const signature *signature_of(const kerf_op *op)
{
    const signature *s = signatures;
    while (s->op != op)
        s = s->next;
    return s;
}

/* They are taken to run over the sizes that no output has. */
static int64_t terms_of_element(const signature *s, const kerf_args *args)
{
    int64_t terms = 1;
    for (int param = 0; s->params[param].name; param++)
        if ((s->in_inputs & ~s->in_outputs) >> param & 1)
            terms =
                kerf_min(terms * kerf_clamp(args->params[param].value, 1, INT32_MAX), INT32_MAX);
    return terms;
}

static int64_t total_cost(const signature *s, const kerf_args *args)
{
    int64_t total = 0;
    for (int i = 0; i < s->cost_count; i++) {
        const int64_t cost = kerf_evaluate_size(&s->costs[i], args);
        total += cost < 0 || cost > INT32_MAX ? INT32_MAX : cost;
    }
    return total;
}

static int64_t shape_by_signature(const kerf_args *args, kerf_shape *shapes)
{
    const signature *s = signature_of(args->op);
    for (int tensor = 0; s->tensors[tensor].name; tensor++) {
        shapes[tensor] = (kerf_shape){.rank = s->ranks[tensor]};
        for (int axis = 0; axis < s->ranks[tensor]; axis++)
            shapes[tensor].size[axis] = kerf_evaluate_size(&s->sizes[tensor][axis], args);
    }
    return args->op->is_check ? total_cost(s, args) : terms_of_element(s, args);
}

static kerf_range range_by_signature(const kerf_args *args, int axis)
{
    (void)axis;
    return signature_of(args->op)->limits[args->param];
}

static double value_of_end(const struct end *end, const kerf_args *args)
{
    return end->size.count > 0 ? (double)kerf_evaluate_size(&end->size, args) : end->number;
}

static void constrain_by_signature(const kerf_args *args, int tensor, uint64_t *bits)
{
    const range *limits = &signature_of(args->op)->values[tensor];
    const kerf_format *format = kerf_format_of(args->tensors[tensor].dtype);
    const int64_t count = kerf_elements(&args->tensors[tensor]) * format->parts;
    kerf_values values;
    if (kerf_values_between(format->scalar, limits->stated ? value_of_end(&limits->min, args) : NAN,
                            limits->stated ? value_of_end(&limits->max, args) : NAN,
                            limits->special, &values))
        kerf_fold_values(&values, format->scalar, bits, count);
    else
        memset(bits, 0, (size_t)count * sizeof *bits);
}

/* Up to the next space. It is never freed. */
static char *read_word(kerf_signature_reader *r)
{
    const size_t length = strcspn(r->at, " ");
    r->at += length;
    return kerf_format_string("%.*s", (int)length, r->at - length);
}

static bool read_end(const kerf_signature_reader *r, const char *text, struct end *end)
{
    kerf_signature_reader part = {text, r->params, r->named, .error = r->error};
    char *rest;
    end->number = strtod(text, &rest);
    end->number = *text ? end->number : NAN;
    return !*rest ||
           (kerf_read_size(&part, &end->size) && (!*part.at || kerf_expected_word(&part, "'..'")));
}

/* "-1..1", "0..n-1", "0.." or "..|nan" */
static bool read_range(kerf_signature_reader *r, range *read)
{
    char *rest = read_word(r);
    char *min = strsep(&rest, "|");
    char *dots = strstr(min, "..");
    *read = (range){.stated = true, .special = rest != NULL};
    if (!dots)
        return kerf_expected_word(r, "a range");
    *dots = '\0';
    return read_end(r, min, &read->min) && read_end(r, dots + 2, &read->max);
}

static bool read_choices(kerf_signature_reader *r, kerf_param *param)
{
    const char **choices = kerf_new(MOST_CHOICES + 1, sizeof *choices);
    char *rest = read_word(r);
    for (int i = 0; rest && i < MOST_CHOICES; i++)
        choices[i] = strsep(&rest, "|");
    *param = (kerf_param){param->name, KERF_CHOICE, .choices = choices};
    return !rest ||
           kerf_fail(r->error, "%s may have at most %d choices", param->name, MOST_CHOICES);
}

/* "1..64" for a size, "?0..9" for an optional one, "0.5..2.0" for a scalar, or "a|b" */
static bool read_limits(kerf_signature_reader *r, signature *s, const char *name)
{
    const int index = kerf_declare_param(r, name);
    const bool optional = kerf_take_word(r, "?");
    const size_t length = strcspn(r->at, " ");
    const char *dots = memmem(r->at, length, "..", 2);
    if (index < 0 || !dots)
        return index >= 0 && read_choices(r, &s->params[index]);
    const bool whole = strspn(r->at, "-0123456789") == (size_t)(dots - r->at);
    range read;
    if (!read_range(r, &read))
        return false;
    const double plain = fmax(read.min.number, fmin(!optional, read.max.number));
    s->limits[index] = (kerf_range){read.min.number, read.max.number};
    s->params[index] =
        (kerf_param){name, whole ? KERF_SIZE : KERF_SCALAR, .plain = whole ? plain : (float)plain,
                     .optional = optional, .range = range_by_signature};
    return true;
}

static bool read_sizes(kerf_signature_reader *r, int *rank, kerf_size_expression *sizes)
{
    if (!kerf_take_word(r, "["))
        return kerf_expected_word(r, "'['");
    for (*rank = 0; !kerf_take_word(r, "]"); ++*rank) {
        if (*rank > 0 && !kerf_take_word(r, ","))
            return kerf_expected_word(r, "',' or ']'");
        if (*rank == KERF_MAX_RANK)
            return kerf_fail(r->error, "a tensor may have at most %d axes", KERF_MAX_RANK);
        if (!kerf_read_size(r, &sizes[*rank]))
            return false;
    }
    return true;
}

/* An input that is named again among the outputs is both. */
static bool read_tensor(kerf_signature_reader *r, signature *s, kerf_operand read)
{
    const kerf_role role = read.role;
    kerf_size_expression sizes[KERF_MAX_RANK];
    int rank = 0;
    memset(sizes, 0, sizeof sizes); /* they are compared whole */
    if (!read.name)
        return kerf_expected_word(r, role == KERF_INPUT ? "a tensor's name, or '->'"
                                                        : "a tensor's name");
    if (kerf_take_word(r, ":")) {
        const char *dtype = kerf_read_name(r);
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
    return !s->op->is_check || !kerf_take_word(r, "=") || read_range(r, &s->values[tensor]);
}

static bool read_entry(kerf_signature_reader *r, signature *s, kerf_role role)
{
    const char *name = kerf_read_name(r);
    const bool good = name && s->op->is_check && kerf_take_word(r, "=")
                          ? read_limits(r, s, name)
                          : read_tensor(r, s, (kerf_operand){name, role});
    kerf_take_word(r, ",");
    return good;
}

bool kerf_op_apply_signature(kerf_op *op, kerf_error *error)
{
    signature *s = kerf_new(1, sizeof *s);
    kerf_signature_reader r = {op->signature, s->params, &s->in_inputs, .error = error};
    s->op = op;
    s->next = signatures;
    signatures = s;
    for (int param = 0; op->params && op->params[param].name; param++) {
        if (param == KERF_MAX_PARAMS)
            return kerf_fail(error, "end its params with {0}, after at most %d", KERF_MAX_PARAMS);
        s->params[param] = op->params[param];
    }
    bool good = true;
    while (good && !kerf_take_word(&r, "->"))
        good = read_entry(&r, s, KERF_INPUT);
    r.named = &s->in_outputs;
    while (good && kerf_take_word(&r, "") && *r.at) {
        if (op->is_check && s->cost_count < MOST_COSTS && kerf_take_word(&r, ";"))
            good = kerf_read_size(&r, &s->costs[s->cost_count++]);
        else
            good = read_entry(&r, s, KERF_OUTPUT);
    }
    op->params = s->params;
    op->tensors = s->tensors;
    op->shape = shape_by_signature;
    op->constrain = op->is_check ? constrain_by_signature : op->constrain;
    return good || kerf_fail_in(error, "signature");
}
