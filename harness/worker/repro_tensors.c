/* What a repro must know of each tensor: its contents, its place, and its right values. */
#include "harness/worker/repro.h"

#include "harness/memory/stage.h"
#include "harness/oracle/compare.h"
#include "reference/memo.h"

/* Every guard page lies at a multiple of this, and no tensor is that far from its own. */
enum { GUARD_ALIGNMENT = 1 << 18 };

static const kerf_accepted anything = {-INFINITY, INFINITY, .nan = true};

/* The value of a floating format that is `place` steps from zero. */
static long double value_at(kerf_dtype dtype, int64_t place)
{
    return place < 0 ? -kerf_decode(dtype, (uint64_t)-place) : kerf_decode(dtype, (uint64_t)place);
}

/* The last value in a direction that the oracle accepts, from one that it does. */
static long double farthest(const kerf_arithmetic *arithmetic, kerf_dtype dtype, kerf_real expected,
                            int64_t place, int direction)
{
    const kerf_format *format = kerf_format_of(dtype);
    const int64_t end = (int64_t)kerf_encode(dtype, format->highest) + format->has_infinity;
    bool growing = true;
    for (int64_t step = 1; step > 0; step = growing ? step * 2 : step / 2) {
        const bool accepted = place * direction <= end - step &&
                              kerf_real_accepts(arithmetic, dtype, expected,
                                                value_at(dtype, place + step * direction));
        place += accepted ? step * direction : 0;
        growing = growing && accepted && step < INT64_C(1) << 62;
    }
    return value_at(dtype, place);
}

/* Asks the oracle itself, so that the two cannot differ. */
static kerf_accepted accepted_reals(const kerf_arithmetic *arithmetic, kerf_dtype dtype,
                                    kerf_real expected)
{
    const long double highest = kerf_format_of(dtype)->highest;
    const bool nan = kerf_real_accepts(arithmetic, dtype, expected, NAN);
    if (nan && kerf_real_accepts(arithmetic, dtype, expected, highest) &&
        kerf_real_accepts(arithmetic, dtype, expected, -highest))
        return anything;
    kerf_accepted accepted = {INFINITY, -INFINITY, nan};
    kerf_arithmetic plain = *arithmetic;
    plain.contract.flush_to_zero = false;
    const kerf_real sure = {expected.value, expected.error, 0};
    long double nearest = kerf_round(dtype, expected.value);
    if (isinf(nearest) && !kerf_format_of(dtype)->has_infinity)
        nearest = copysignl(highest, nearest);
    if (!isnan(nearest) && kerf_real_accepts(&plain, dtype, sure, nearest)) {
        const int64_t place = (int64_t)kerf_encode(dtype, fabsl(nearest)) * (nearest < 0 ? -1 : 1);
        accepted.low = farthest(&plain, dtype, sure, place, -1);
        accepted.high = farthest(&plain, dtype, sure, place, 1);
    }
    accepted.infinity = expected.doubts & KERF_MAY_OVERFLOW;
    accepted.zero = (accepted.low > 0 || accepted.high < 0) &&
                    kerf_real_accepts(arithmetic, dtype, expected, 0);
    return accepted;
}

static kerf_accepted only(kerf_dtype dtype, uint64_t bits)
{
    const long double value = kerf_decode(kerf_format_of(dtype)->scalar, bits);
    return isnan(value) ? (kerf_accepted){INFINITY, -INFINITY, .nan = true}
                        : (kerf_accepted){value, value};
}

/* Returns whether only the bits that it sets are right. */
static bool ask_reference(const kerf_reference *reference, const int64_t *index,
                          kerf_accepted *accepted, uint64_t *bits)
{
    const kerf_op *op = reference->args.op;
    const kerf_dtype dtype = reference->args.tensors[reference->output].dtype;
    const kerf_format *format = kerf_format_of(dtype);
    if (op->accepts) {
        for (int part = 0; part < format->parts; part++)
            accepted[part] = anything;
    } else if (op->copy) {
        const kerf_source source = op->copy(reference, index);
        for (int part = 0; part < format->parts; part++) {
            bits[part] = reference->bits[source.tensor][source.position * format->parts + part];
            accepted[part] = only(dtype, bits[part]);
        }
        return true;
    } else if (!format->floating) {
        const kerf_integer expected = op->integer(reference, index);
        *bits = kerf_wrap(dtype, expected.value);
        *accepted = expected.open ? anything : only(dtype, *bits);
        return !expected.open;
    } else if (format->parts == 2) {
        const kerf_complex expected = op->complex_pair(reference, index);
        accepted[0] = accepted_reals(&reference->arithmetic, format->scalar, expected.real);
        accepted[1] = accepted_reals(&reference->arithmetic, format->scalar, expected.imaginary);
    } else {
        *accepted = accepted_reals(&reference->arithmetic, dtype, op->real(reference, index));
    }
    return false;
}

static void set_answers(const kerf_reference *reference, kerf_repro_tensor *tensor)
{
    const kerf_tensor *view = &reference->args.tensors[reference->output];
    kerf_accepted *accepted = kerf_new((size_t)tensor->scalars + 1, sizeof *accepted);
    uint64_t *bits = kerf_new((size_t)tensor->scalars + 1, sizeof *bits);
    int64_t index[KERF_MAX_RANK] = {0};
    bool exact = true;
    for (int64_t at = 0; at < tensor->scalars; at += kerf_format_of(view->dtype)->parts) {
        exact &= ask_reference(reference, index, accepted + at, bits + at);
        kerf_next_index(index, view->shape, view->rank);
    }
    tensor->accepted = accepted;
    tensor->exact = exact ? bits : NULL;
}

/* A reference that only checks has no answer to write down, so the wrong one is kept instead. */
static void keep_wrong_answer(kerf_repro *repro, kerf_stage *stage)
{
    const kerf_kernel *kernel = repro->kernel->kernel;
    const kerf_case *it = repro->call.it;
    kerf_call call = repro->call;
    kerf_location damage;
    if (!kernel->create || kernel->create(&call, &call.instance) == KERF_OK)
        kernel->run(&call);
    kerf_stage_collect(stage, it, false, &damage);
    for (int tensor = 0; tensor < stage->geometry.count; tensor++)
        if (kerf_is_output(it->op, tensor))
            repro->tensors[tensor].wrong = stage->results[tensor];
    kerf_stage_set(stage, it, &(kerf_staging){it->canary, &repro->kernel->arithmetic.contract});
}

bool kerf_repro_stage(kerf_repro *repro, const kerf_case *it, kerf_error *error)
{
    static kerf_stage stage;
    static kerf_memo memo;
    if (!kerf_stage_init(&stage, 0, error))
        return false;
    kerf_stage_set(&stage, it, &(kerf_staging){it->canary, &repro->kernel->arithmetic.contract});
    repro->geometry = stage.geometry;
    repro->call.it = it;
    repro->call.tensors = repro->geometry.tensors;
    kerf_reference reference = {.args = kerf_case_args(it),
                                .arithmetic = repro->kernel->arithmetic,
                                .values = (const double *const *)stage.values,
                                .bits = (const uint64_t *const *)stage.bits,
                                .memo = &memo};
    reference.args.tensors = repro->geometry.tensors;
    kerf_memo_forget(&memo);
    for (int i = 0; i < stage.geometry.count; i++) {
        const int host = stage.buffers[i] ? i : it->in_place;
        const kerf_buffer *buffer = stage.buffers[host];
        const bool before = it->tensors[host].anchor == KERF_AT_START;
        repro->tensors[i] = (kerf_repro_tensor){
            .scalars =
                stage.geometry.elements[i] * kerf_format_of(stage.geometry.tensors[i].dtype)->parts,
            .bits = kerf_is_input(it->op, i) ? stage.bits[i] : NULL,
            .canary = stage.prefill[i],
            .host = host == i ? NULL : it->op->tensors[host].name,
            .guard_before = before,
            .spare = (before ? (uintptr_t)buffer->begin : -(uintptr_t)buffer->end) %
                     (it->tensors[host].anchor > KERF_AT_START ? 4096 : GUARD_ALIGNMENT)};
        reference.output = i;
        if (kerf_is_output(it->op, i))
            set_answers(&reference, &repro->tensors[i]);
    }
    if (it->op->accepts && repro->facts.fails && repro->facts.kind == KERF_MISMATCH)
        keep_wrong_answer(repro, &stage);
    return true;
}
