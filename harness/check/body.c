#include "harness/check/body.h"

#include "base/text.h"
#include "harness/check/values.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void kerf_body_fail(kerf_check *t, kerf_source_place place, const char *format, ...)
{
    kerf_error error;
    va_list values;
    va_start(values, format);
    vsnprintf(error.text, sizeof error.text, format, values);
    va_end(values);
    kerf_error_prefix(&error, "%s:%d", basename(place.file), place.line);
    t->runner->fail(t, error.text);
}

/* -1 if the model has none of that name. The next one is the likeliest. */
static int find_draw(const kerf_check *t, const char *name)
{
    const kerf_check_model *model = t->model;
    if (t->next < model->draw_count && kerf_same(model->draws[t->next].name, name))
        return t->next;
    for (int draw = 0; draw < model->draw_count; draw++)
        if (kerf_same(model->draws[draw].name, name))
            return draw;
    return -1;
}

static bool have_same_choices(const char *const *a, const char *const *b)
{
    if (a == b || !a || !b)
        return a == b;
    for (; *a && *b && kerf_same(*a, *b); a++)
        b++;
    return !*a && !*b;
}

/* Returns its place in the model. */
static int enter(kerf_check *t, const kerf_draw *draw)
{
    if (!draw->name)
        kerf_body_fail(t, draw->place, "give the draw a name");
    if (t->in_call)
        kerf_body_fail(t, draw->place, "'%s' is drawn among a call's arguments; draw it before",
                       draw->name);
    int found = find_draw(t, draw->name);
    if (found < 0) {
        t->runner->meet(t, draw);
        found = t->next;
    }
    const kerf_draw *known = &t->model->draws[found];
    if (t->made >> found & 1)
        kerf_body_fail(t, draw->place,
                       "the name '%s' is used twice, first on line %d; give each draw its own",
                       draw->name, known->place.line);
    if (known->kind != draw->kind || known->dtype != draw->dtype ||
        known->has_rows != draw->has_rows || known->reversed != draw->reversed ||
        known->alignment != draw->alignment || !have_same_choices(known->choices, draw->choices))
        kerf_body_fail(t, draw->place,
                       "'%s' had another kind, dtype or layout in an earlier run, on line %d; "
                       "give each its own name",
                       draw->name, known->place.line);
    t->made |= UINT32_C(1) << found;
    t->next = found + 1;
    return found;
}

static double take_parameter(kerf_check *t, kerf_draw draw, double min, double max)
{
    draw.plain = draw.choices ? 0 : min > 1 ? min : max < 1 ? max : 1;
    return t->runner->parameter(t, enter(t, &draw), &(kerf_drawn){true, {min, max}});
}

int64_t kerf_take_size(kerf_check *t, const char *name, int64_t min, int64_t max, const char *file,
                       int line)
{
    const kerf_draw draw = {name, KERF_DRAWS_SIZE, .place = {file, line}};
    if (min > max)
        kerf_body_fail(t, draw.place,
                       "'%s' has an empty range, %" PRId64 " to %" PRId64
                       "; its minimum must not be above its maximum",
                       name, min, max);
    if (min > KERF_MAX_SIZE || min < -KERF_MAX_SIZE || max > KERF_MAX_HUGE)
        kerf_body_fail(t, draw.place,
                       "'%s' has the range %" PRId64 " to %" PRId64
                       "; keep its minimum within 2^20 of 0, and its maximum at most 2^34",
                       name, min, max);
    return (int64_t)take_parameter(t, draw, (double)min, (double)max);
}

double kerf_take_number(kerf_check *t, const char *name, double min, double max, const char *file,
                        int line)
{
    const kerf_draw draw = {name, KERF_DRAWS_NUMBER, .place = {file, line}};
    if (!(min <= max))
        kerf_body_fail(t, draw.place,
                       "'%s' has an empty range, %g to %g; its minimum must not be above its "
                       "maximum",
                       name, min, max);
    const bool wide = kerf_format_of(t->model->dtype)->scalar == KERF_F64;
    if (!(min >= -(wide ? DBL_MAX : FLT_MAX) && max <= (wide ? DBL_MAX : FLT_MAX)))
        kerf_body_fail(t, draw.place, "'%s' has the range %g to %g; give it ends that %s holds",
                       name, min, max, wide ? "a finite double" : "a finite float");
    return take_parameter(t, draw, wide ? min : (float)min, wide ? max : (float)max);
}

int kerf_take_choice(kerf_check *t, const char *name, const char *const *choices, const char *file,
                     int line)
{
    int last = 0;
    while (choices[last + 1])
        last++;
    return (int)take_parameter(
        t, (kerf_draw){name, KERF_DRAWS_CHOICE, .choices = choices, .place = {file, line}}, 0,
        last);
}

kerf_buffer_options kerf_no_options(void)
{
    return (kerf_buffer_options){NAN, NAN, false, NAN, NAN, NAN, KERF_NO_ROWS};
}

static kerf_stated read_tolerance(kerf_check *t, kerf_source_place place,
                                  const kerf_buffer_options *options)
{
    if (isnan(options->absolute) && isnan(options->relative) && isnan(options->ulps))
        return (kerf_stated){0};
    const kerf_stated stated = {true, fmax(options->absolute, 0), fmax(options->relative, 0),
                                fmax(options->ulps, 0)};
    if (options->absolute < 0 || options->relative < 0 || options->ulps < 0 ||
        isinf(stated.absolute + stated.relative + stated.ulps))
        kerf_body_fail(t, place, "absolute, relative and ulps must be finite, and not negative");
    return stated;
}

static bool states_values(const kerf_buffer_options *options)
{
    return !isnan(options->min) || !isnan(options->max) || options->special;
}

void kerf_state_returned(kerf_check *t, const kerf_buffer_options *options, const char *file,
                         int line)
{
    const kerf_source_place place = {file, line};
    t->returned = read_tolerance(t, place, options);
    if (states_values(options) || options->rows != KERF_NO_ROWS || options->alignment)
        kerf_body_fail(t, place, "kerf_returns takes only absolute, relative and ulps");
}

/* Scratch memory is held in the widest integers that suit its type. */
static void fit_scratch(const kerf_buffer_options *options, kerf_draw *draw, kerf_drawn *asked)
{
    static const kerf_dtype by_zeros[] = {KERF_U8, KERF_U16, KERF_U32, KERF_I64};
    const int zeros = __builtin_ctzll(options->size | options->alignment | 8);
    draw->dtype = by_zeros[zeros];
    asked->count = kerf_min(asked->count, KERF_MAX_HUGE) *
                   kerf_min((int64_t)(options->size >> zeros), KERF_MAX_SPAN);
}

static void check_layout(kerf_check *t, const kerf_draw *draw, const kerf_buffer_options *options)
{
    if (draw->dtype == KERF_NO_DTYPE || (unsigned)draw->dtype >= KERF_DTYPE_END)
        kerf_body_fail(t, draw->place,
                       "'%s' has no dtype; give one such as KERF_F32 before its count", draw->name);
    if (options->count < 0 || (draw->has_rows && options->rows < 0))
        kerf_body_fail(t, draw->place, "'%s' has a negative %s, %" PRId64 "; make it 0 or more",
                       draw->name, options->count < 0 ? "count" : "number of rows",
                       options->count < 0 ? options->count : options->rows);
    if (options->alignment > KERF_MAX_CONTRACT_BYTES ||
        options->alignment & (options->alignment - 1))
        kerf_body_fail(t, draw->place, "the alignment of '%s' must be a power of two, at most %d",
                       draw->name, KERF_MAX_CONTRACT_BYTES);
    if (options->reversed && !draw->has_rows)
        kerf_body_fail(t, draw->place, "'%s' is reversed, so state its rows", draw->name);
}

void *kerf_take_buffer(kerf_check *t, const char *name, kerf_draw_kind kind, kerf_dtype dtype,
                       const kerf_buffer_options *options, const char *file, int line)
{
    kerf_draw draw = {name,
                      kind,
                      dtype,
                      options->rows != KERF_NO_ROWS,
                      options->reversed,
                      (uint32_t)options->alignment,
                      .place = {file, line}};
    check_layout(t, &draw, options);
    kerf_drawn asked = {true,
                        .count = options->count,
                        .rows = draw.has_rows ? options->rows : 1,
                        .special = options->special,
                        .min = options->min,
                        .max = options->max,
                        .stated = read_tolerance(t, draw.place, options)};
    const bool is_input = kind == KERF_DRAWS_IN || kind == KERF_DRAWS_INOUT;
    if (!is_input && states_values(options))
        kerf_body_fail(t, draw.place, "'%s' is no input, so it takes no min, max or special", name);
    if (asked.stated.any && (kind == KERF_DRAWS_IN || kind == KERF_DRAWS_SCRATCH))
        kerf_body_fail(t, draw.place,
                       "'%s' is not compared; state the tolerance on an output, or with "
                       "kerf_returns",
                       name);
    if (is_input && !kerf_values_of(dtype, options, &asked.values))
        kerf_body_fail(t, draw.place, "'%s' has an empty range: %s has no value from %g to %g",
                       name, kerf_format_of(dtype)->name, asked.values.min, asked.values.max);
    if (kind == KERF_DRAWS_SCRATCH && draw.has_rows)
        kerf_body_fail(t, draw.place, "'%s' is scratch memory, which has no rows", name);
    if (kind == KERF_DRAWS_SCRATCH)
        fit_scratch(options, &draw, &asked);
    return t->runner->buffer(t, enter(t, &draw), &asked);
}

int64_t kerf_stride_of(kerf_check *t, const char *name, const char *file, int line)
{
    const int draw = name ? find_draw(t, name) : -1;
    if (draw < 0 || !(t->made >> draw & 1) || !t->model->draws[draw].has_rows)
        kerf_body_fail(t, (kerf_source_place){file, line},
                       "'%s' has no stride; first draw a buffer of that name, with .rows", name);
    t->asked_for_stride = true;
    return t->runner->stride(t, draw);
}

kerf_turn kerf_begin_call(kerf_check *t, const kerf_comparison *comparison)
{
    const kerf_turn turn = t->runner->begin_call(t, comparison);
    t->in_call = turn != KERF_CALL_NEITHER;
    return turn;
}

void kerf_end_call(kerf_check *t, const void *returned)
{
    t->in_call = false;
    t->runner->end_call(t, returned);
}
