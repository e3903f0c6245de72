/* A case's tensors as C. */
#include "harness/repro/repro.h"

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
    kerf_text_printf(text, "%s%s", accepted->nan ? ", .or_nan = 1" : "",
                     accepted->infinity ? ", .or_infinity = 1" : "");
    if (accepted->zero_sign)
        kerf_text_printf(text, ", .zero_sign = %d", accepted->zero_sign);
    kerf_text_printf(text, "}");
}

static bool is_repeated(const column *items, int64_t a, int64_t b)
{
    if (items->bits)
        return items->bits[a] == items->bits[b];
    const kerf_accepted *x = &items->accepted[a];
    const kerf_accepted *y = &items->accepted[b];
    return x->low == y->low && x->high == y->high && x->nan == y->nan &&
           x->infinity == y->infinity && x->zero_sign == y->zero_sign;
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

/* The shortest period of a long list, if it repeats at least four times. Otherwise its length. */
static int64_t period_of(const uint64_t *bits, int64_t count)
{
    enum { LONGEST = 512 };
    for (int64_t period = 1;
         count > (int64_t)4 * SHORTEST_RUN && period <= kerf_min(LONGEST, count / 4); period++)
        if (memcmp(bits, bits + period, (size_t)(count - period) * sizeof *bits) == 0)
            return period == 1 ? count : period;
    return count;
}

/* A complex tensor is a real one with one more axis. */
static void add_layout(const kerf_tensor *view, kerf_text *text)
{
    const kerf_format *format = kerf_format_of(view->dtype);
    const int rank = view->rank + format->parts - 1;
    int64_t shape[KERF_MAX_RANK + 1];
    int64_t strides[KERF_MAX_RANK + 1];
    for (int axis = 0; axis <= view->rank; axis++) {
        shape[axis] = axis < view->rank ? view->shape[axis] : 2;
        strides[axis] = axis < view->rank ? view->strides[axis] * format->parts : 1;
    }
    kerf_text_printf(text, ", .width = %zu, .rank = %d", format->size / (size_t)format->parts,
                     rank);
    if (rank > 0)
        kerf_text_printf(text, ", .shape = {%s}, .strides = {%s}",
                         kerf_repro_numbers(KERF_I64, shape, rank),
                         kerf_repro_numbers(KERF_I64, strides, rank));
}

static void add_place(kerf_repro *repro, int index, kerf_text *text)
{
    const kerf_repro_tensor *tensor = &repro->tensors[index];
    const kerf_geometry *geometry = &repro->geometry;
    const kerf_format *format = kerf_format_of(geometry->tensors[index].dtype);
    const uint32_t begin = (uint32_t)((uintptr_t)geometry->tensors[index].data -
                                      (uintptr_t)geometry->origin[index] * format->size);
    const bool large = geometry->large >> index & 1;
    const bool fixed = !large && repro->call.it->tensors[index].anchor > KERF_AT_START &&
                       !repro->it->schedule.same_buffers;
    kerf_repro_feature(repro, "large", large);
    kerf_repro_feature(repro, "tiled", geometry->tiled);
    kerf_repro_feature(repro, "address", fixed);
    if (large)
        kerf_text_printf(text, ".large = 1");
    else if (fixed)
        kerf_text_printf(text, ".fixed = 1, .low_address_bits = 0x%" PRIx32, begin);
    else
        kerf_text_printf(text, ".guard = %s", tensor->guard_before ? "BEFORE" : "AFTER");
    if (geometry->tiled >> index & 1)
        kerf_text_printf(text, ", .tile = %d", KERF_TILE * format->parts);
    if (!fixed && tensor->spare > 0)
        kerf_text_printf(text, ", .spare = %zu", tensor->spare);
    kerf_text_printf(text, ", .canary = 0x%" PRIx64, tensor->canary);
}

/* Says which scalars are checked, if not all are. Returns their number. */
static int64_t add_sample(kerf_repro *repro, int index, kerf_text *text)
{
    const kerf_sample *sample = &repro->samples[index];
    const int parts = kerf_format_of(repro->geometry.tensors[index].dtype)->parts;
    int64_t count = 0;
    for (int run = 0; run < sample->count; run++)
        count += sample->runs[run].length * parts;
    const bool sampled = count < repro->tensors[index].scalars;
    for (int run = 0; sampled && run < sample->count; run++)
        kerf_text_printf(text, "     .checked[%d] = {%" PRId64 ", %" PRId64 "},\n", run,
                         sample->runs[run].first * parts, sample->runs[run].length * parts);
    kerf_repro_feature(repro, "sampled", sampled);
    return count;
}

/* An input is compared if the body prepares it, and must then be the same on both sides. */
static void add_tolerance(kerf_repro *repro, int index, kerf_text *text)
{
    const kerf_format *format = kerf_format_of(repro->geometry.tensors[index].dtype);
    const bool is_output = kerf_is_output(repro->it->op, index);
    const int64_t count =
        is_output ? add_sample(repro, index, text) : repro->tensors[index].scalars;
    uint64_t *bits = kerf_new((size_t)count + 1, sizeof *bits);
    bool any = false;
    for (int64_t i = 0; is_output && i < count; i++) {
        bits[i] = kerf_encode(KERF_F64, repro->allowed[index][i]);
        any |= bits[i] != 0;
    }
    kerf_text_printf(text, "     .compared = %" PRId64, count);
    if (kerf_format_of(format->scalar)->floating)
        kerf_text_printf(text, ", .largest = %a", (double)format->highest);
    kerf_text_printf(text, ",\n");
    if (any)
        add_column("allowed", &(column){KERF_F64, bits, NULL, count}, text);
}

static void add_answers(kerf_repro *repro, int index, kerf_text *text)
{
    const kerf_repro_tensor *output = &repro->tensors[index];
    const kerf_format *format = kerf_format_of(repro->geometry.tensors[index].dtype);
    const bool bounded = !output->exact && !repro->it->op->accepts;
    const int64_t count = add_sample(repro, index, text);
    add_column("exactly", &(column){format->scalar, output->exact, NULL, count}, text);
    add_column("wrong", &(column){format->scalar, output->wrong, NULL, count}, text);
    if (bounded)
        add_column("right", &(column){format->scalar, NULL, output->accepted, count}, text);
    kerf_repro_feature(repro, "exactly", output->exact);
    kerf_repro_feature(repro, "wrong", output->wrong);
    kerf_repro_feature(repro, "right", bounded);
}

/* An input that is the output too gets the output's right values. */
void kerf_repro_data(kerf_repro *repro, int index, kerf_text *text)
{
    const kerf_case *it = repro->call.it;
    const kerf_repro_tensor *tensor = &repro->tensors[index];
    const kerf_tensor *view = &repro->geometry.tensors[index];
    const kerf_format *format = kerf_format_of(view->dtype);
    const int held = index == it->in_place ? kerf_first_output(it->op) : index;
    const char *type =
        kerf_format_of(kerf_format_of(repro->geometry.tensors[held].dtype)->scalar)->name;
    kerf_text_printf(text, "\"%s\", TYPE_", it->op->tensors[index].name);
    for (const char *letter = type; *letter; letter++)
        kerf_text_printf(text, "%c", toupper((unsigned char)*letter));
    kerf_repro_feature(repro, type, true);
    add_layout(view, text);
    kerf_text_printf(text, ",\n     ");
    add_place(repro, index, text);
    kerf_text_printf(text, "%s,\n",
                     kerf_is_output(it->op, held) || repro->allowed[held] ? ", .output = 1" : "");

    const int64_t count =
        repro->geometry.tiled >> index & 1 ? (int64_t)KERF_TILE * format->parts : tensor->scalars;
    const int64_t period = tensor->bits ? period_of(tensor->bits, count) : count;
    kerf_repro_feature(repro, "period", period < count);
    if (period < count)
        kerf_text_printf(text, "     .period = %" PRId64 ",\n", period);
    add_column("values", &(column){format->scalar, tensor->bits, NULL, period}, text);
    if (repro->tensors[held].accepted)
        add_answers(repro, held, text);
    if (repro->allowed[held])
        add_tolerance(repro, held, text);
    text->size -= strlen(",\n");
    text->data[text->size] = '\0';
}
