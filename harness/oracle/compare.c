#include "harness/oracle/compare.h"

#include "harness/case/describe.h"
#include "harness/oracle/slices.h"
#include "reference/precision.h"
#include "reference/slice.h"

#include <inttypes.h>
#include <stdio.h>

/* The result may be rounded straight to its dtype, or to the accumulator's first. */
static long double outermost(const kerf_arithmetic *arithmetic, kerf_dtype dtype, long double edge,
                             bool upper)
{
    const kerf_dtype accumulator = arithmetic->contract.accumulator;
    const long double once = kerf_round(dtype, edge);
    if (accumulator == dtype || !kerf_format_of(accumulator)->floating)
        return once;
    const long double twice = kerf_round(dtype, kerf_round(accumulator, edge));
    return (twice > once) == upper ? twice : once;
}

bool kerf_real_accepts(const kerf_arithmetic *arithmetic, kerf_dtype dtype, kerf_real expected,
                       long double got)
{
    if (got == expected.value || expected.alternatives & KERF_OPEN ||
        (isfinite(got) && isfinite(expected.value) &&
         fabsl(got - expected.value) <= expected.error))
        return true;
    const kerf_format *format = kerf_format_of(dtype);
    const bool may_be_nan =
        isnan(expected.value) || expected.alternatives & (KERF_MAY_BE_NAN | KERF_MAY_OVERFLOW);
    if (may_be_nan && (isnan(got) || arithmetic->contract.nan_unspecified))
        return true;
    if (isinf(got) && expected.alternatives & KERF_MAY_OVERFLOW)
        return true;
    if (isnan(expected.value))
        return false;
    if (isnan(got) && !format->has_infinity)
        got = copysignl(INFINITY, expected.value);
    if (isinf(expected.value))
        return got == expected.value;
    /* To such a kernel every subnormal is zero, and it may hand one on from its operands. */
    if (arithmetic->contract.flush_to_zero && !isnan(got) &&
        fmaxl(fabsl(got), fabsl(expected.value) - expected.error) < ldexpl(1, format->min_exponent))
        return true;
    return got >= outermost(arithmetic, dtype, expected.value - expected.error, false) &&
           got <= outermost(arithmetic, dtype, expected.value + expected.error, true);
}

/* The judgement of one scalar. */
typedef struct {
    bool right;
    bool pinned;      /* the reference asks for exactly these bits, or for a number near them */
    bool informative; /* it asks for more than zero */
    uint64_t expected_bits;
    const kerf_real *real; /* instead of the bits */
} judgement;

typedef struct {
    const kerf_reference *reference;
    const kerf_tensor *view;
    const kerf_format *format;
    const uint64_t *results;
    const kerf_real *precomputed; /* or NULL */
    uint64_t prefill;
    bool prefilled, reported;
    double last_rounding, smallest; /* its relative error, and the least normal value */
    int64_t index[KERF_MAX_RANK];
    int64_t scalar, wrong, far_wrong, informative;
    double error, relative;
    kerf_verdict *verdict;
    kerf_suspect *suspect;
} comparison;

static void name_element(const comparison *c, int part, char *name, size_t capacity)
{
    kerf_text text = {0};
    kerf_text_printf(&text, "%s", c->reference->args.op->tensors[c->reference->output].name);
    if (c->view->rank > 0)
        kerf_describe_ints(c->index, c->view->rank, &text);
    if (c->format->parts == 2)
        kerf_text_printf(&text, "%s", part ? ".imag" : ".real");
    kerf_copy_string(name, capacity, text.data);
    kerf_text_free(&text);
}

static void name_scalar(kerf_dtype dtype, uint64_t bits, bool any_nan, char *name, size_t capacity)
{
    kerf_text text = {0};
    const bool plain_nan = any_nan && isnan(kerf_decode(dtype, bits));
    kerf_describe_scalar(dtype, plain_nan ? kerf_encode(dtype, NAN) : bits, &text);
    kerf_copy_string(name, capacity, text.data);
    kerf_text_free(&text);
}

/* How many values of the dtype lie from one to the other. */
static void count_ulps(kerf_dtype dtype, uint64_t a, uint64_t b, char *text, size_t capacity)
{
    if (!kerf_format_of(dtype)->floating || !isfinite(kerf_decode(dtype, a)) ||
        !isfinite(kerf_decode(dtype, b)))
        return;
    const uint64_t sign = kerf_encode(dtype, -0.0L);
    const uint64_t size_a = a & ~sign;
    const uint64_t size_b = b & ~sign;
    const uint64_t apart = size_a > size_b ? size_a - size_b : size_b - size_a;
    snprintf(text, capacity, "%" PRIu64, (a ^ b) & sign ? size_a + size_b : apart);
}

static void mark_wrong(const comparison *c)
{
    struct kerf_error_map *map = &c->verdict->map;
    const int64_t position = kerf_position(c->reference, c->reference->output, c->index);
    map->columns = c->view->rank > 0 ? c->view->shape[c->view->rank - 1] : 1;
    map->rows = kerf_elements(c->view) / map->columns;
    map->cells[position / map->columns * kerf_min(map->rows, KERF_MAP_ROWS) / map->rows] |=
        UINT64_C(1) << position % map->columns * kerf_min(map->columns, KERF_MAP_COLUMNS) /
                           map->columns;
}

static void report(const comparison *c, int part, const judgement *judged)
{
    const kerf_op *op = c->reference->args.op;
    const kerf_dtype dtype = c->view->dtype;
    const kerf_real *real = judged->real;
    kerf_verdict *verdict = c->verdict;
    kerf_verdict_fail(verdict, KERF_MISMATCH, op->tensors[c->reference->output].name);
    verdict->position = kerf_position(c->reference, c->reference->output, c->index);
    name_element(c, part, verdict->element, sizeof verdict->element);
    name_scalar(dtype, c->results[c->scalar], real, verdict->got, sizeof verdict->got);
    name_scalar(dtype, real ? kerf_encode(dtype, real->value) : judged->expected_bits, real,
                verdict->expected, sizeof verdict->expected);
    if (op->accepts)
        KERF_SET_STRING(verdict->expected, "another value");
    else
        count_ulps(c->format->scalar, c->results[c->scalar],
                   real ? kerf_encode(dtype, real->value) : judged->expected_bits, verdict->ulps,
                   sizeof verdict->ulps);
    if (real && isfinite(real->value))
        snprintf(verdict->bound, sizeof verdict->bound, "%.3Lg", real->error);
}

static void note_error(comparison *c, const judgement *judged)
{
    enum { FAR = 4 }; /* times the bound */
    const kerf_dtype dtype = c->format->scalar;
    const kerf_real *real = judged->real;
    const long double expected = real ? real->value : kerf_decode(dtype, judged->expected_bits);
    const long double got = kerf_decode(dtype, c->results[c->scalar]);
    const bool has_size = isfinite(expected) && !c->reference->args.op->accepts;
    const long double error = !has_size ? 0 : isfinite(got) ? fabsl(got - expected) : INFINITY;
    const long double allowed =
        real && has_size ? real->error + (fabsl(expected) + 2 * c->smallest) * c->last_rounding : 0;
    c->far_wrong += allowed == 0 || error > FAR * allowed;
    c->error = fmax(c->error, (double)error);
    c->relative =
        fmax(c->relative, allowed > 0 ? (double)fminl(error * c->last_rounding / allowed, 1) : 1);
}

static inline void record(comparison *c, int part, judgement judged)
{
    if (!judged.right && c->wrong++ == 0 && c->verdict->outcome != KERF_FAILED) {
        report(c, part, &judged);
        c->reported = true;
    }
    if (!judged.right)
        note_error(c, &judged);
    if (!judged.right && c->reported)
        mark_wrong(c);
    if (c->prefilled && c->results[c->scalar] == c->prefill && !(judged.right && judged.pinned) &&
        c->suspect->tensor < 0) {
        *c->suspect = (kerf_suspect){c->reference->output, c->scalar, ""};
        name_element(c, part, c->suspect->element, sizeof c->suspect->element);
    }
    c->informative += judged.informative;
    c->scalar++;
}

/* The result's last rounding is allowed on top of the bound. */
static inline void note_accuracy(const comparison *c, const kerf_real *expected, long double got)
{
    const double error = (double)fabsl(got - expected->value);
    const double allowed = (double)(expected->error + fabsl(got) * c->last_rounding) + c->smallest;
    if (error > c->verdict->worst * allowed && isfinite(error))
        c->verdict->worst = fmin(error / allowed, 1);
}

static inline void judge_real(comparison *c, int part, const kerf_real *expected)
{
    const kerf_dtype dtype = c->format->scalar;
    const long double got = kerf_decode(dtype, c->results[c->scalar]);
    const bool pinned = expected->alternatives == 0 && !isnan(expected->value);
    const bool right = kerf_real_accepts(&c->reference->arithmetic, dtype, *expected, got);
    if (right && pinned && got != expected->value)
        note_accuracy(c, expected, got);
    record(c, part,
           (judgement){.right = right,
                       .pinned = pinned,
                       .informative = pinned && expected->value != 0,
                       .real = expected});
}

static void judge_bits(comparison *c, int part, uint64_t expected, bool open)
{
    record(c, part,
           (judgement){open || c->results[c->scalar] == expected, !open,
                       !open && (expected != 0 || c->view->dtype == KERF_BOOL), expected, NULL});
}

static void judge_element(comparison *c, const uint64_t *const *results)
{
    const kerf_reference *reference = c->reference;
    const kerf_op *op = reference->args.op;
    const int parts = c->format->parts;
    if (op->accepts) {
        const bool right = op->accepts(reference, results, c->index);
        for (int part = 0; part < parts; part++)
            record(c, part, (judgement){.right = right, .informative = true});
    } else if (op->copy) {
        const kerf_source source = op->copy(reference, c->index);
        for (int part = 0; part < parts; part++)
            judge_bits(c, part, reference->bits[source.tensor][source.position * parts + part],
                       false);
    } else if (!c->format->floating) {
        const kerf_integer expected = op->integer(reference, c->index);
        judge_bits(c, 0, kerf_wrap(c->view->dtype, expected.value), expected.open);
    } else if (parts == 2) {
        const kerf_complex expected = op->complex_pair(reference, c->index);
        judge_real(c, 0, &expected.real);
        judge_real(c, 1, &expected.imaginary);
    } else {
        const kerf_real expected =
            c->precomputed ? c->precomputed[c->scalar] : kerf_real_at(reference, c->index);
        judge_real(c, 0, &expected);
    }
}

static void index_at(const kerf_tensor *view, int64_t position, int64_t *index)
{
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        index[axis] = position == 0 ? 0 : position % view->shape[axis];
        position = position == 0 ? 0 : position / view->shape[axis];
    }
}

/* Only what fails the slice is worth the time of the element's reference. */
static bool judge_by_slice(comparison *c, const struct kerf_run *run,
                           const uint64_t *const *results)
{
    enum { ROOM = KERF_MAX_ELEMENTS + 8 };
    static kerf_slice slice;
    static double *got;
    const kerf_op *op = c->reference->args.op;
    if (!op->slice || op->accepts || op->copy || !c->format->floating || c->format->parts != 1)
        return false;
    if (!got) {
        /* At different places in their pages, or they would push each other out of the cache. */
        slice.value = kerf_map_scratch(ROOM * sizeof(double));
        slice.bound = (double *)kerf_map_scratch((ROOM + 128) * sizeof(double)) + 128;
        slice.alternatives = (uint64_t *)kerf_map_scratch((ROOM + 256) * sizeof(double)) + 256;
        got = (double *)kerf_map_scratch((ROOM + 384) * sizeof(double)) + 384;
    }
    slice.first = run->first;
    slice.count = run->length;
    if (!op->slice(c->reference, &slice))
        return false;
    const int64_t start = c->scalar;
    const kerf_slice_tally tally =
        kerf_slice_check(&slice, &c->reference->arithmetic.contract, c->view->dtype,
                         c->results + start, c->prefill, got);
    c->verdict->worst = tally.worst > c->verdict->worst ? tally.worst : c->verdict->worst;
    c->informative += tally.informative;
    for (int64_t i = 0; !tally.all_passed && i < run->length; i++) {
        if (slice.alternatives[i]) {
            c->scalar = start + i;
            index_at(c->view, run->first + i, c->index);
            judge_element(c, results);
        }
    }
    c->scalar = start + run->length;
    return true;
}

static void judge_run(comparison *c, const struct kerf_run *run, const uint64_t *const *results)
{
    if (judge_by_slice(c, run, results))
        return;
    index_at(c->view, run->first, c->index);
    for (int64_t i = 0; i < run->length;
         i++, kerf_next_index(c->index, c->view->shape, c->view->rank))
        judge_element(c, results);
}

void kerf_precompute(kerf_reference *reference, kerf_precomputed *precomputed)
{
    const kerf_op *op = reference->args.op;
    const int tensor = kerf_first_output(op);
    const kerf_tensor *view = &reference->args.tensors[tensor];
    const kerf_format *format = kerf_format_of(view->dtype);
    const int64_t count = kerf_elements(view);
    int64_t index[KERF_MAX_RANK] = {0};
    if (op->accepts || op->copy || op->slice || !format->floating || format->parts != 1 ||
        count > KERF_MOST_PRECOMPUTED)
        return;
    reference->output = tensor;
    for (int64_t i = 0; i < count; i++, kerf_next_index(index, view->shape, view->rank))
        precomputed->reals[i] = op->real(reference, index);
    precomputed->made = true;
}

void kerf_compare(kerf_reference *reference, const kerf_precomputed *precomputed,
                  const kerf_stage *stage, kerf_verdict *verdict, kerf_suspect *suspect)
{
    const uint64_t *const *results = (const uint64_t *const *)stage->results;
    const kerf_op *op = reference->args.op;
    int64_t judged = 0;
    int64_t wrong = 0;
    int64_t far_wrong = 0;
    int64_t informative = 0;
    double error = 0;
    double relative = 0;
    suspect->tensor = -1;
    for (int tensor = 0; op->tensors[tensor].name; tensor++) {
        const kerf_tensor *view = &reference->args.tensors[tensor];
        if (!kerf_is_output(op, tensor) || stage->samples[tensor].count == 0)
            continue;
        const kerf_format *format = kerf_format_of(view->dtype);
        reference->output = tensor;
        comparison c = {.reference = reference,
                        .view = view,
                        .format = format,
                        .results = results[tensor],
                        .precomputed = precomputed->made && tensor == kerf_first_output(op)
                                           ? precomputed->reals
                                           : NULL,
                        .prefill = stage->prefill[tensor],
                        .prefilled = !kerf_is_input(op, tensor),
                        .last_rounding = kerf_power_of_two(-format->precision),
                        .smallest = kerf_power_of_two(format->min_exponent),
                        .verdict = verdict,
                        .suspect = suspect};
        const kerf_sample *sample = &stage->samples[tensor];
        for (const struct kerf_run *run = sample->runs; run < sample->runs + sample->count; run++)
            judge_run(&c, run, results);
        judged += c.scalar;
        wrong += c.wrong;
        far_wrong += c.far_wrong;
        error = c.error > error ? c.error : error;
        relative = c.relative > relative ? c.relative : relative;
        informative += c.informative;
    }
    verdict->judged = judged;
    verdict->wrong = wrong;
    verdict->far_wrong = far_wrong;
    verdict->error = error;
    verdict->relative = relative;
    verdict->trivial = 10 * informative <= judged;
}

void kerf_compare_repeat(const kerf_op *op, const kerf_stage *stage, const uint64_t *const *earlier,
                         kerf_verdict *verdict)
{
    for (int tensor = 0; tensor < stage->plan.geometry.count; tensor++) {
        const kerf_format *format = kerf_format_of(stage->plan.geometry.tensors[tensor].dtype);
        const int64_t count =
            kerf_is_output(op, tensor) ? stage->plan.geometry.elements[tensor] * format->parts : 0;
        for (int64_t i = 0; i < count; i++) {
            const uint64_t first = earlier[tensor][i];
            const uint64_t second = stage->results[tensor][i];
            if (first == second || (isnan(kerf_decode(format->scalar, first)) &&
                                    isnan(kerf_decode(format->scalar, second))))
                continue;
            kerf_verdict_fail(verdict, KERF_NONDETERMINISTIC, op->tensors[tensor].name);
            name_scalar(format->scalar, first, true, verdict->expected, sizeof verdict->expected);
            name_scalar(format->scalar, second, true, verdict->got, sizeof verdict->got);
            count_ulps(format->scalar, first, second, verdict->ulps, sizeof verdict->ulps);
            snprintf(verdict->note, sizeof verdict->note, "at position %" PRId64 ", %s and then %s",
                     i / format->parts, verdict->expected, verdict->got);
            return;
        }
    }
}
