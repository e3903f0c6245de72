#include "harness/cli/op_sheet.h"

#include "harness/case/describe.h"
#include "harness/case/domain.h"

#include <inttypes.h>
#include <stdio.h>

/* Shapes are worked out by the op's own code, so they are read off two cases with other numbers. */
enum { EXAMPLES = 2, EXAMPLE_RANK = 2, FIRST_SIZE = 3 };

typedef struct {
    kerf_case it;
    kerf_geometry geometry;
} example;

static void add_dtypes(uint32_t set, kerf_text *text)
{
    for (kerf_dtype dtype = KERF_F64; dtype < KERF_DTYPE_END; dtype++)
        if (set & KERF_DTYPE_BIT(dtype))
            kerf_text_printf(text, " %s", kerf_format_of(dtype)->name);
}

static kerf_dtype first_dtype(uint32_t set)
{
    return (kerf_dtype)__builtin_ctz(set);
}

/* With a `shift`, all numbers are others. */
static bool make_example(const kerf_op *op, int64_t shift, example *e)
{
    int64_t size = FIRST_SIZE + shift;
    kerf_domain domain;
    kerf_domain_of_op(op, first_dtype(op->dtypes),
                      first_dtype(op->out_dtypes ? op->out_dtypes : op->dtypes), &domain);
    kerf_domain_start(&domain, &e->it);
    for (int param = 0; op->params[param].name; param++) {
        const kerf_param *about = &op->params[param];
        for (int axis = 0; axis < kerf_param_axes(&e->it, param); axis++)
            if (about->kind == KERF_SIZE && !about->optional)
                e->it.params[param].at[axis] = size++;
            else if (about->kind == KERF_SIZE || about->kind == KERF_COUNT)
                e->it.params[param].at[axis] = (int64_t)about->plain + shift;
        if (about->kind == KERF_RANK)
            e->it.params[param].value =
                kerf_max(EXAMPLE_RANK, kerf_integer_range(&e->it, param, 0).min);
    }
    return kerf_repair(&domain, &e->it, &e->geometry);
}

static void add_range(const kerf_case *it, int param, kerf_text *text)
{
    const kerf_param *about = &it->op->params[param];
    for (const char *const *choice = about->choices; choice && *choice; choice++)
        kerf_text_item(text, "|", "%s", *choice);
    if (about->choices)
        return;
    const kerf_range range = kerf_param_range(it, param, 0);
    if (about->kind == KERF_SCALAR && !about->range)
        kerf_text_printf(text, "any number");
    else if (range.max >= KERF_MAX_SIZE)
        kerf_text_printf(text, "%Lg..", range.min);
    else
        kerf_text_printf(text, "%Lg..%Lg", range.min, range.max);
    if (about->range)
        kerf_text_printf(text, " in the example");
}

static void add_params(const kerf_case *it, kerf_text *text)
{
    kerf_text_printf(text, "\n%-16s %-20s %s\n", "parameter", "default", "range");
    for (int param = 0; it->op->params[param].name; param++) {
        const kerf_param *about = &it->op->params[param];
        kerf_text name = {0};
        kerf_text plain = {0};
        kerf_text range = {0};
        kerf_text_printf(&name, "%s%s", about->name, about->axes ? "[]" : "");
        if (about->choices)
            kerf_text_printf(&plain, "%s", about->choices[(int)about->plain]);
        else
            kerf_text_printf(&plain, "%g", about->plain);
        add_range(it, param, &range);
        kerf_text_printf(text, "%-16s %-20s %s\n", name.data, about->optional ? plain.data : "-",
                         range.data);
        kerf_text_free(&name);
        kerf_text_free(&plain);
        kerf_text_free(&range);
    }
}

/* By its name if it is one parameter in both examples, and otherwise as it is in the first. */
static void add_size(const example *e, int tensor, int axis, kerf_text *text)
{
    const kerf_op *op = e->it.op;
    const int64_t sizes[] = {e[0].geometry.tensors[tensor].shape[axis],
                             e[1].geometry.tensors[tensor].shape[axis]};
    char name[2 * KERF_NAME_SIZE];
    int matches = 0;
    for (int param = 0; op->params[param].name && sizes[0] != sizes[1]; param++) {
        const kerf_param *about = &op->params[param];
        const bool is_distinct = about->kind == KERF_SIZE && !about->optional;
        for (int at = 0; is_distinct && at < kerf_param_axes(&e->it, param); at++) {
            if (e[0].it.params[param].at[at] != sizes[0] ||
                e[1].it.params[param].at[at] != sizes[1])
                continue;
            snprintf(name, sizeof name, about->axes ? "%s[%d]" : "%s", about->name, at);
            matches++;
        }
    }
    if (matches != 1)
        snprintf(name, sizeof name, "%" PRId64, sizes[0]);
    kerf_text_item(text, ", ", "%s", name);
}

static void add_tensors(const example *e, kerf_text *text)
{
    static const char *const roles[] = {"input", "output", "in-out"};
    const kerf_op *op = e->it.op;
    kerf_text_printf(text, "\n%-16s %-8s %-11s %s\n", "tensor", "role", "dtype",
                     "shape in the example");
    for (int tensor = 0; op->tensors[tensor].name; tensor++) {
        const kerf_operand *about = &op->tensors[tensor];
        const bool has_out_dtype = op->out_dtypes && about->role == KERF_OUTPUT;
        kerf_text shape = {0};
        for (int axis = 0; axis < e->geometry.tensors[tensor].rank; axis++)
            add_size(e, tensor, axis, &shape);
        kerf_text_printf(text, "%-16s %-8s %-11s [%s]\n", about->name, roles[about->role],
                         about->dtype    ? kerf_format_of(about->dtype)->name
                         : has_out_dtype ? "out_dtype"
                                         : "dtype",
                         kerf_text_string(&shape));
        kerf_text_free(&shape);
    }
}

void kerf_op_sheet(const kerf_op *op, kerf_text *text)
{
    static example examples[EXAMPLES];
    const bool made = make_example(op, 0, &examples[0]) && make_example(op, 1, &examples[1]);
    kerf_text_printf(text, "%s: %s\n\n%-16s", op->name, op->formula, "dtype");
    add_dtypes(op->dtypes, text);
    if (op->out_dtypes) {
        kerf_text_printf(text, "\n%-16s", "out_dtype");
        add_dtypes(op->out_dtypes, text);
    }
    if (op->signature)
        kerf_text_printf(text, "\n%-16s %s", "signature", op->signature);
    if (op->where)
        kerf_text_printf(text, "\n%-16s %s", "where", op->where);
    kerf_text_printf(text, "\n%-16s ", "example");
    if (!made) {
        kerf_text_printf(text, "none: the op has no valid case with small sizes\n");
        return;
    }
    kerf_describe_case(&examples->it, text);
    kerf_text_printf(text, "\n");
    add_params(&examples->it, text);
    if (!op->signature)
        add_tensors(examples, text);
    kerf_text_printf(
        text, "\nA parameter with a default keeps it, unless the kernel's 'takes' names it.\n");
}
