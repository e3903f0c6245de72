#include "harness/check/doubts.h"

#include "harness/check/nans.h"
#include "harness/oracle/error_curve.h"
#include "harness/oracle/mismatch.h"
#include "harness/oracle/slices.h"

#include <fenv.h>
#include <stdio.h>

/* Of the cases that need more runs of the reference, one in so many also repeats it unchanged. */
enum { REPEAT_SAMPLING = 32 };

static kerf_tolerance comparison_for(const kerf_judgement *j, const kerf_doubt *doubt)
{
    return (kerf_tolerance){&j->step->runnable->arithmetic,
                            j->step->stage.plan.walks[doubt->tensor].scalar};
}

static kerf_real real_of(const kerf_judgement *j, const kerf_doubt *doubt)
{
    const uint64_t bits = j->expected->outputs.bits[doubt->tensor][doubt->scalar];
    return (kerf_real){kerf_decode(comparison_for(j, doubt).dtype, bits), doubt->allowed};
}

/* The contract, and the rounding of the tolerance's ends, may allow a little more. */
static bool is_right(const kerf_judgement *j, const kerf_doubt *doubt)
{
    const kerf_tolerance comparison = comparison_for(j, doubt);
    const uint64_t got = j->step->stage.results[doubt->tensor][doubt->scalar];
    if (doubt->unwritten)
        return false;
    return kerf_is_settled(doubt) ||
           (kerf_format_of(comparison.dtype)->floating &&
            kerf_tolerates(&comparison, real_of(j, doubt), kerf_decode(comparison.dtype, got)));
}

static int64_t position_of(const kerf_stage *stage, int tensor, int64_t element)
{
    const struct kerf_run *run = stage->samples[tensor].runs;
    for (; element >= run->length; run++)
        element -= run->length;
    return run->first + element;
}

static int parts_of(const kerf_judgement *j, const kerf_doubt *doubt)
{
    return kerf_format_of(j->step->call.tensors[doubt->tensor].dtype)->parts;
}

/* Returns its position. */
static int64_t name_scalar(const kerf_judgement *j, const kerf_doubt *doubt, char *name,
                           size_t capacity)
{
    const int parts = parts_of(j, doubt);
    const int64_t position = position_of(&j->step->stage, doubt->tensor, doubt->scalar / parts);
    const kerf_reference reference = {{&j->kernel->op, .tensors = j->step->call.tensors},
                                      .output = doubt->tensor};
    int64_t index[KERF_MAX_RANK];
    kerf_index_at(&j->step->call.tensors[doubt->tensor], position, index);
    kerf_name_element(&reference, index, (int)(doubt->scalar % parts), name, capacity);
    return position;
}

/* A body that calls rand would pass for a wrong kernel, or for an unstable reference. */
static void check_that_it_repeats(const kerf_judgement *j)
{
    static kerf_scalars again;
    for (int run = 0; run < 2 && !j->step->runnable->arithmetic.contract.nondeterministic; run++) {
        const bool ran =
            kerf_rerun_reference(j->step, &(kerf_variation){FE_TONEAREST}, &again) >= 0;
        for (const kerf_doubt *doubt = j->doubts; ran && doubt < j->doubts + j->doubt_count;
             doubt++) {
            if (again.bits[doubt->tensor][doubt->scalar] ==
                j->expected->outputs.bits[doubt->tensor][doubt->scalar])
                continue;
            char name[sizeof j->verdict->element];
            kerf_error error;
            name_scalar(j, doubt, name, sizeof name);
            kerf_error_set(&error,
                           "%s gives another %s when the case runs again; it and the body may "
                           "depend only on what the body draws",
                           j->kernel->reference_text, name);
            kerf_give_up(&j->step->call, error.text);
        }
    }
}

/* All outputs share one subject, since a fault in a fused kernel reaches several. */
static void report(const kerf_judgement *j, const kerf_doubt *doubt)
{
    const kerf_stage *stage = &j->step->stage;
    const kerf_tolerance comparison = comparison_for(j, doubt);
    const kerf_format *format = kerf_format_of(comparison.dtype);
    const uint64_t expected = j->expected->outputs.bits[doubt->tensor][doubt->scalar];
    const uint64_t got = stage->results[doubt->tensor][doubt->scalar];
    kerf_verdict *verdict = j->verdict;
    kerf_verdict_fail(verdict, KERF_MISMATCH, "outputs");
    verdict->position = name_scalar(j, doubt, verdict->element, sizeof verdict->element);
    if (format->floating) {
        kerf_note_wrong_real(&comparison, real_of(j, doubt), got, verdict);
    } else {
        kerf_arithmetic arithmetic = {.contract.codes_off =
                                          (uint32_t)fmin(doubt->allowed, UINT32_MAX)};
        kerf_note_wrong_bits(&(kerf_tolerance){&arithmetic, comparison.dtype}, expected, got, true,
                             verdict);
        snprintf(verdict->bound, sizeof verdict->bound, "%.0f", doubt->allowed);
    }
    /* A single byte may well have been computed. */
    if (kerf_is_input(&j->kernel->op, doubt->tensor) || format->size == 1)
        return;
    if (got == stage->prefill[doubt->tensor])
        KERF_SET_STRING(verdict->got, "never written");
    if (expected == stage->prefill[doubt->tensor])
        KERF_SET_STRING(verdict->expected, "it to be left alone");
    if (expected == stage->prefill[doubt->tensor] || doubt->unwritten)
        verdict->accepted[0] = verdict->ulps[0] = '\0';
}

static void count_wrong(const kerf_judgement *j, const kerf_doubt *doubt, int reported)
{
    enum { FAR = 4 }; /* times what is allowed */
    const kerf_stage *stage = &j->step->stage;
    const kerf_dtype scalar = stage->plan.walks[doubt->tensor].scalar;
    const double got = (double)kerf_decode(scalar, stage->results[doubt->tensor][doubt->scalar]);
    const double error = isnan(doubt->value) ? 0
                         : isfinite(got)     ? fabs(got - doubt->value)
                                             : INFINITY;
    kerf_verdict *verdict = j->verdict;
    verdict->wrong++;
    verdict->far_wrong += doubt->allowed == 0 || error > FAR * doubt->allowed;
    verdict->error = fmax(verdict->error, error);
    verdict->relative = 1;
    if (doubt->tensor == reported)
        kerf_mark_wrong(&j->step->call.tensors[reported],
                        position_of(stage, reported, doubt->scalar / parts_of(j, doubt)), verdict);
}

void kerf_judgement_add_to_curve(const kerf_judgement *j, int tensor, int64_t first, int64_t end,
                                 bool right)
{
    const kerf_stage *stage = &j->step->stage;
    const kerf_geometry *geometry = &stage->plan.geometry;
    const kerf_format *format = kerf_format_of(geometry->tensors[tensor].dtype);
    const uint64_t *expected = j->expected->outputs.bits[tensor];
    const kerf_reference reference = {{&j->kernel->op, .tensors = geometry->tensors},
                                      j->step->runnable->arithmetic,
                                      tensor,
                                      .bits = j->expected->inputs};
    if (kerf_measured_curve->count == 0 ||
        geometry->elements[tensor] != geometry->elements[kerf_measured_curve->tensor])
        return;
    for (int64_t i = first; i < end; i++)
        if (expected[i] != stage->results[tensor][i])
            kerf_error_curve_add(kerf_measured_curve, &reference, i / format->parts,
                                 kerf_exact(kerf_decode(format->scalar, expected[i])),
                                 stage->results[tensor][i], right);
}

void kerf_settle_doubts(kerf_judgement *j)
{
    static unsigned turn;
    bool measures = false;
    for (const kerf_doubt *doubt = j->doubts; doubt < j->doubts + j->doubt_count; doubt++)
        measures |= doubt->measured;
    if (measures && turn++ % REPEAT_SAMPLING == 0)
        check_that_it_repeats(j);
    if (measures)
        kerf_measure_spread(j->step, j->doubts, j->doubt_count);
    kerf_excuse_accidental_nans(j->step, j->doubts, j->doubt_count);
    int reported = -1;
    for (const kerf_doubt *doubt = j->doubts; doubt < j->doubts + j->doubt_count; doubt++) {
        if (is_right(j, doubt)) {
            j->informative += fabs(doubt->value) >= KERF_TIGHT * doubt->allowed;
            continue;
        }
        if (reported < 0) {
            check_that_it_repeats(j);
            report(j, doubt);
            reported = doubt->tensor;
        }
        count_wrong(j, doubt, reported);
        if (kerf_measured_curve)
            kerf_judgement_add_to_curve(j, doubt->tensor, doubt->scalar, doubt->scalar + 1, false);
    }
}
