#include "harness/oracle/mismatch.h"

#include "harness/case/describe.h"
#include "reference/memo.h"
#include "reference/precision.h"

#include <stdio.h>

void kerf_name_element(const kerf_reference *reference, const int64_t *index, int part, char *name,
                       size_t capacity)
{
    const kerf_tensor *view = &reference->args.tensors[reference->output];
    kerf_text text = {0};
    kerf_text_printf(&text, "%s", reference->args.op->tensors[reference->output].name);
    if (view->rank > 0)
        kerf_describe_ints(index, view->rank, &text);
    if (kerf_format_of(view->dtype)->parts == 2)
        kerf_text_printf(&text, "%s", part ? ".imag" : ".real");
    kerf_copy_string(name, capacity, text.data);
    kerf_text_free(&text);
}

void kerf_name_scalar(kerf_dtype dtype, uint64_t bits, bool any_nan, char *name, size_t capacity)
{
    kerf_text text = {0};
    const bool plain_nan = any_nan && isnan(kerf_decode(dtype, bits));
    kerf_describe_scalar(dtype, plain_nan ? kerf_encode(dtype, NAN) : bits, &text);
    kerf_copy_string(name, capacity, text.data);
    kerf_text_free(&text);
}

void kerf_note_ulps(kerf_dtype dtype, long double expected, uint64_t got, kerf_verdict *verdict)
{
    if (!kerf_format_of(dtype)->floating || !isfinite(expected))
        return;
    const long double ulps = fabsl(kerf_decode(dtype, got) - expected) / kerf_ulp(dtype, expected);
    if (isfinite(ulps) && ulps > 0)
        snprintf(verdict->ulps, sizeof verdict->ulps, "%.10Lg",
                 ulps < 100 ? ceill(ulps * 100) / 100 : ceill(ulps));
}

/* Unless it is only the value that is expected. */
static void note_accepted(kerf_dtype dtype, kerf_accepted accepted, kerf_verdict *verdict)
{
    kerf_text text = {0};
    if (accepted.low < accepted.high) {
        kerf_describe_scalar(dtype, kerf_encode(dtype, accepted.low), &text);
        kerf_text_printf(&text, " to ");
        kerf_describe_scalar(dtype, kerf_encode(dtype, accepted.high), &text);
    } else if (accepted.low == accepted.high && (accepted.nan || accepted.infinity)) {
        kerf_describe_scalar(dtype, kerf_encode(dtype, accepted.low), &text);
    }
    if (accepted.infinity)
        kerf_text_item(&text, " or ", "an infinity");
    if (accepted.nan && text.size > 0)
        kerf_text_item(&text, " or ", "nan");
    KERF_SET_STRING(verdict->accepted, kerf_text_string(&text));
    kerf_text_free(&text);
}

void kerf_note_wrong_real(const kerf_tolerance *tolerance, kerf_real expected, uint64_t got,
                          kerf_verdict *verdict)
{
    const kerf_dtype dtype = tolerance->dtype;
    kerf_name_scalar(dtype, got, true, verdict->got, sizeof verdict->got);
    kerf_name_scalar(dtype, kerf_encode(dtype, expected.value), true, verdict->expected,
                     sizeof verdict->expected);
    kerf_note_ulps(dtype, expected.value, got, verdict);
    note_accepted(dtype, kerf_accepted_reals(tolerance, expected), verdict);
    if (isfinite(expected.value))
        snprintf(verdict->bound, sizeof verdict->bound, "%.3Lg", expected.error);
}

void kerf_note_wrong_bits(const kerf_tolerance *tolerance, uint64_t expected, uint64_t got,
                          bool may_be_off, kerf_verdict *verdict)
{
    const kerf_dtype dtype = tolerance->dtype;
    kerf_name_scalar(dtype, got, false, verdict->got, sizeof verdict->got);
    kerf_name_scalar(dtype, expected, false, verdict->expected, sizeof verdict->expected);
    kerf_note_ulps(dtype, kerf_decode(dtype, expected), got, verdict);
    if (may_be_off)
        note_accepted(dtype, kerf_accepted_integers(tolerance, expected), verdict);
}

/* 0, 1, -1, 2, -2 and so on. */
static int64_t outwards(int64_t turn)
{
    return turn % 2 ? (turn + 1) / 2 : -turn / 2;
}

/* Candidates are the inputs' values, and then for an integer its neighbours. Returns false when
 * they have run out. */
static bool candidate_for(const kerf_reference *reference, uint64_t got, int64_t turn,
                          uint64_t *bits)
{
    const kerf_op *op = reference->args.op;
    const kerf_dtype dtype = reference->args.tensors[reference->output].dtype;
    const kerf_format *format = kerf_format_of(dtype);
    const long double value = kerf_decode(format->scalar, got);
    for (int tensor = 0; op->tensors[tensor].name; tensor++) {
        const kerf_tensor *view = &reference->args.tensors[tensor];
        const int64_t count =
            kerf_is_input(op, tensor) && view->dtype == dtype ? kerf_elements(view) : 0;
        if (turn < count) {
            *bits = reference->bits[tensor][turn * format->parts];
            return true;
        }
        turn -= count;
    }
    /* A garbage index says nothing of where the right one is. */
    const long double start = turn % 2 ? 0 : value;
    *bits = kerf_encode(
        format->scalar,
        fminl(fmaxl(start + (long double)outwards(turn / 2), format->lowest), format->highest));
    return !format->floating;
}

static bool accepts_anew(const kerf_reference *reference, uint64_t *const *results,
                         const int64_t *index)
{
    kerf_memo_forget(reference->memo);
    return reference->args.op->accepts(reference, (const uint64_t *const *)results, index);
}

/* From the accepted code in `held`, which it changes. */
static kerf_accepted accepted_codes(const kerf_reference *reference, uint64_t *const *results,
                                    const int64_t *index, uint64_t *held)
{
    const kerf_tolerance tolerance = kerf_tolerance_of(reference);
    uint64_t ends[] = {*held, *held};
    for (int side = 0; side < 2; side++) {
        for (int steps = 0; steps <= UINT8_MAX; steps++) {
            *held = kerf_encode(tolerance.dtype,
                                kerf_decode(tolerance.dtype, ends[side]) + (side ? 1 : -1));
            if (*held == ends[side] || !accepts_anew(reference, results, index))
                break;
            ends[side] = *held;
        }
    }
    return (kerf_accepted){kerf_accepted_integers(&tolerance, ends[0]).low,
                           kerf_accepted_integers(&tolerance, ends[1]).high};
}

static void note_example(const kerf_reference *reference, uint64_t *const *results,
                         const int64_t *index, int64_t scalar, kerf_verdict *verdict)
{
    const kerf_format *format = kerf_format_of(reference->args.tensors[reference->output].dtype);
    const kerf_complex pair =
        reference->args.op->example(reference, (const uint64_t *const *)results, index);
    const long double value = (scalar % format->parts ? pair.imaginary : pair.real).value;
    kerf_name_scalar(format->scalar, kerf_encode(format->scalar, value), true, verdict->expected,
                     sizeof verdict->expected);
    kerf_note_ulps(format->scalar, value, results[reference->output][scalar], verdict);
}

void kerf_note_refused(const kerf_reference *reference, uint64_t *const *results,
                       const int64_t *index, int64_t scalar, kerf_verdict *verdict)
{
    enum { MOST_WORK = 1 << 18, FEWEST_TRIES = 8, MOST_TRIES = 1100 };
    const kerf_dtype dtype =
        kerf_format_of(reference->args.tensors[reference->output].dtype)->scalar;
    uint64_t *held = &results[reference->output][scalar];
    const uint64_t got = *held;
    const int64_t tries = kerf_clamp(MOST_WORK / (verdict->elements + 1), FEWEST_TRIES, MOST_TRIES);
    bool found = false;
    kerf_name_scalar(dtype, got, false, verdict->got, sizeof verdict->got);
    if (reference->args.op->example) {
        note_example(reference, results, index, scalar, verdict);
        return;
    }
    for (int64_t turn = 0; !found && turn < tries && candidate_for(reference, got, turn, held);
         turn++)
        found = accepts_anew(reference, results, index);
    if (found)
        kerf_name_scalar(dtype, *held, false, verdict->expected, sizeof verdict->expected);
    else
        KERF_SET_STRING(verdict->expected, "a value that fits the other results");
    if (found && kerf_holds_codes(dtype))
        note_accepted(dtype, accepted_codes(reference, results, index, held), verdict);
    *held = got;
    kerf_memo_forget(reference->memo);
}

void kerf_mark_wrong(const kerf_tensor *view, int64_t position, kerf_verdict *verdict)
{
    struct kerf_error_map *map = &verdict->map;
    map->columns = view->rank > 0 ? view->shape[view->rank - 1] : 1;
    map->rows = kerf_elements(view) / map->columns;
    map->cells[position / map->columns * kerf_min(map->rows, KERF_MAP_ROWS) / map->rows] |=
        UINT64_C(1) << position % map->columns * kerf_min(map->columns, KERF_MAP_COLUMNS) /
                           map->columns;
}
