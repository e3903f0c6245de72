/* A case's tensors as C. */
#include "harness/worker/repro.h"

#include "harness/case/describe.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { COLUMNS = 100, SHORTEST_RUN = 8 };

typedef struct {
    kerf_dtype dtype; /* of a scalar */
    const uint64_t *bits;
    const kerf_accepted *accepted; /* instead of the bits */
    int64_t count;
} column;

static void add_bound(kerf_dtype dtype, long double value, kerf_text *text)
{
    if (kerf_format_of(dtype)->floating && dtype != KERF_F64)
        kerf_c_scalar(KERF_F32, kerf_encode(KERF_F32, value), text);
    else
        kerf_c_number(value, text);
}

static void set_item(const column *items, int64_t at, kerf_text *text)
{
    kerf_text_clear(text);
    if (items->bits) {
        kerf_c_scalar(items->dtype, items->bits[at], text);
        if (text->data[1] == 'x') {
            kerf_text_printf(text, " /* ");
            kerf_describe_scalar(items->dtype, items->bits[at], text);
            kerf_text_printf(text, " */");
        }
        return;
    }
    const kerf_accepted *accepted = &items->accepted[at];
    kerf_text_printf(text, "{");
    add_bound(items->dtype, accepted->low > accepted->high ? NAN : accepted->low, text);
    kerf_text_printf(text, ", ");
    add_bound(items->dtype, accepted->low > accepted->high ? NAN : accepted->high, text);
    kerf_text_printf(text, "%s%s%s}", accepted->nan ? ", .or_nan = 1" : "",
                     accepted->infinity ? ", .or_infinity = 1" : "",
                     accepted->zero ? ", .or_zero = 1" : "");
}

static bool is_repeated(const column *items, int64_t a, int64_t b)
{
    if (items->bits)
        return items->bits[a] == items->bits[b];
    const kerf_accepted *x = &items->accepted[a];
    const kerf_accepted *y = &items->accepted[b];
    return x->low == y->low && x->high == y->high && x->nan == y->nan &&
           x->infinity == y->infinity && x->zero == y->zero;
}

/* Adds a field that holds an array. */
static void add_column(const char *field, const column *items, kerf_text *text)
{
    kerf_text item = {0};
    size_t line = text->size;
    if (items->count == 0 || (!items->bits && !items->accepted))
        return;
    kerf_text_printf(text, "     .%s = (const %s[]){", field,
                     items->bits ? kerf_c_type(items->dtype) : "struct interval");
    for (int64_t at = 0, run; at < items->count; at += run) {
        for (run = 1; at + run < items->count && is_repeated(items, at, at + run);)
            run++;
        run = run < SHORTEST_RUN ? 1 : run;
        set_item(items, at, &item);
        const bool wraps = text->size - line + item.size + (run > 1 ? 24 : 4) > COLUMNS;
        kerf_text_printf(text, "%s", at ? "," : "");
        line = wraps ? text->size + 1 : line;
        kerf_text_printf(text, "%s", wraps ? "\n         " : at ? " " : "");
        if (run > 1)
            kerf_text_printf(text, "[%" PRId64 " ... %" PRId64 "] = ", at, at + run - 1);
        kerf_text_printf(text, "%s", item.data);
    }
    kerf_text_printf(text, "},\n");
    kerf_text_free(&item);
}

static void add_place(kerf_repro *repro, int index, kerf_text *text)
{
    const kerf_repro_tensor *tensor = &repro->tensors[index];
    const kerf_tensor *view = &repro->geometry.tensors[index];
    const int64_t origin =
        repro->geometry.origin[index] * (int64_t)kerf_format_of(view->dtype)->size;
    if (repro->call.it->tensors[index].anchor > KERF_AT_START && sizeof(void *) > 4) {
        kerf_repro_feature(repro, "address", true);
        kerf_text_printf(text, ".low_address_bits = 0x%" PRIx32 ", .fixed = 1",
                         (uint32_t)((uintptr_t)view->data - (uintptr_t)origin));
    } else {
        kerf_text_printf(text, ".guard = %s", tensor->guard_before ? "BEFORE" : "AFTER");
        if (tensor->spare > 0)
            kerf_text_printf(text, ", .spare = %zu", tensor->spare);
    }
    kerf_text_printf(text, ", .canary = 0x%" PRIx64, tensor->canary);
}

/* An input that is the output too gets the output's right values. */
static void add_tensor(kerf_repro *repro, int index, kerf_text *text)
{
    const kerf_case *it = repro->call.it;
    const kerf_repro_tensor *tensor = &repro->tensors[index];
    const kerf_tensor *view = &repro->geometry.tensors[index];
    const int held = index == it->in_place ? kerf_first_output(it->op) : index;
    const kerf_repro_tensor *output = &repro->tensors[held];
    const kerf_format *format = kerf_format_of(repro->geometry.tensors[held].dtype);
    const char *type = kerf_format_of(format->scalar)->name;
    kerf_text_printf(text, "    {\"%s\", TYPE_", it->op->tensors[index].name);
    for (const char *letter = type; *letter; letter++)
        kerf_text_printf(text, "%c", toupper((unsigned char)*letter));
    kerf_repro_feature(repro, type, true);
    kerf_text_printf(text, ", .width = %zu, .rank = %d", format->size / (size_t)format->parts,
                     view->rank + format->parts - 1);
    /* A complex tensor is a real one with one more axis. */
    int64_t shape[KERF_MAX_RANK + 1];
    int64_t strides[KERF_MAX_RANK + 1];
    for (int axis = 0; axis <= view->rank; axis++) {
        shape[axis] = axis < view->rank ? view->shape[axis] : 2;
        strides[axis] = axis < view->rank ? view->strides[axis] * format->parts : 1;
    }
    if (view->rank + format->parts > 1) {
        kerf_text_printf(text, ", .shape = {");
        kerf_c_ints(shape, view->rank + format->parts - 1, text);
        kerf_text_printf(text, "}, .strides = {");
        kerf_c_ints(strides, view->rank + format->parts - 1, text);
        kerf_text_printf(text, "}");
    }
    kerf_text_printf(text, ",\n     ");
    add_place(repro, index, text);
    kerf_text_printf(text, "%s,\n", output->accepted ? ", .output = 1" : "");

    const bool bounded = !output->exact && !it->op->accepts;
    const kerf_dtype scalar = kerf_format_of(view->dtype)->scalar;
    add_column("values", &(column){scalar, tensor->bits, NULL, tensor->scalars}, text);
    add_column("exactly", &(column){format->scalar, output->exact, NULL, output->scalars}, text);
    add_column("wrong", &(column){format->scalar, output->wrong, NULL, output->scalars}, text);
    if (bounded)
        add_column("right", &(column){format->scalar, NULL, output->accepted, output->scalars},
                   text);
    kerf_repro_feature(repro, "exactly", output->exact);
    kerf_repro_feature(repro, "wrong", output->wrong);
    kerf_repro_feature(repro, "right", bounded && output->accepted);
    text->size -= 2;
    kerf_text_printf(text, "},\n");
}

void kerf_repro_data(kerf_repro *repro, kerf_text *data)
{
    for (int i = 0; i < repro->geometry.count; i++)
        if (!repro->tensors[i].host)
            add_tensor(repro, i, data);
}

static bool mentions(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++) {
        const int before = at == text ? ' ' : (unsigned char)at[-1];
        const char after = at[strlen(name)];
        if (!isalnum(before) && before != '_' && !isalnum((unsigned char)after) && after != '_')
            return true;
    }
    return false;
}

static void add_pointers(const kerf_repro *repro, const char *body, kerf_text *text)
{
    const kerf_case *it = repro->call.it;
    const int guest = it->in_place >= 0 ? kerf_first_output(it->op) : KERF_MAX_TENSORS;
    for (int i = 0; i < repro->geometry.count; i++) {
        const int host = i == guest ? it->in_place : i;
        if (mentions(body, it->op->tensors[i].name))
            kerf_text_printf(text, "    %s *%s = memory[%d];\n",
                             kerf_c_type(repro->geometry.tensors[i].dtype), it->op->tensors[i].name,
                             host - (host > guest));
    }
}

void kerf_repro_function(const kerf_repro *repro, const char *name, kerf_repro_part body,
                         bool with_tensors, kerf_text *text)
{
    const char *lines = kerf_text_string(&repro->parts[body]);
    if (!*lines && body != KERF_PART_RUN)
        return;
    kerf_text_printf(text, "\nstatic int %s(%s)\n{\n", name,
                     with_tensors ? "void *const *memory" : "void");
    if (with_tensors)
        add_pointers(repro, lines, text);
    for (const char *line = lines; *line; line += strcspn(line, "\n") + 1)
        kerf_text_printf(text, "%s%.*s\n", *line == '\n' ? "" : "    ", (int)strcspn(line, "\n"),
                         line);
    kerf_text_printf(text, "    return DONE;\n}\n");
}
