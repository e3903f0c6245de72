/* Holds a check's kernel against what its reference gave. */
#include "harness/check/checks.h"
#include "harness/check/spread.h"
#include "harness/oracle/error_curve.h"
#include "harness/oracle/mismatch.h"
#include "harness/oracle/slices.h"
#include "reference/decode.h"
#include "reference/precision.h"
#include "reference/vectors.h"

#include <fenv.h>
#include <stdio.h>
#include <string.h>

/* Of the cases that need more runs of the reference, one in so many also repeats it unchanged. */
enum { REPEAT_SAMPLING = 32 };

/* The part of an output's tolerance that needs no measuring. */
typedef struct {
    double absolute, relative, ulps;
    bool measured; /* it has more */
} tolerance;

typedef struct {
    kerf_step *step;
    const kerf_check_kernel *kernel;
    const kerf_expected *expected;
    kerf_verdict *verdict;
    bool special; /* some input may hold NaN */
    int64_t judged, informative, zeros;
} judgement;

static kerf_doubt *doubts;
static size_t doubt_count, doubt_capacity;

static void add_doubt(kerf_doubt doubt)
{
    if (doubt_count == doubt_capacity) {
        doubt_capacity = 2 * doubt_capacity + 64;
        doubts = kerf_resize(doubts, doubt_capacity, sizeof *doubts);
    }
    doubt.allowed = doubt.stated;
    doubts[doubt_count++] = doubt;
}

static tolerance tolerance_for(const judgement *j, int tensor, kerf_dtype scalar)
{
    const kerf_contract *contract = &j->step->runnable->arithmetic.contract;
    const int draw = j->kernel->draw_of_tensor[tensor];
    const kerf_stated stated = draw < 0 ? j->expected->returned : j->expected->drawn[draw].stated;
    if (!kerf_format_of(scalar)->floating)
        return (tolerance){stated.absolute + stated.ulps + contract->codes_off, stated.relative};
    return (tolerance){
        stated.absolute + contract->absolute_error,
        stated.relative + contract->relative_error +
            (stated.any ? 0 : KERF_SPREAD_FACTOR * kerf_working_unit(j->step, scalar)),
        stated.ulps + (contract->ulps > 1 ? contract->ulps : 0), !stated.any};
}

/* --- Integers ----------------------------------------------------------------------------------
 */

KERF_WIDEST static bool count_equal_integers(const uint64_t *expected, const uint64_t *got,
                                             int64_t count, uint64_t prefill, int64_t *zeros,
                                             int64_t *untouched)
{
    uint64_t differences = 0;
    int64_t zero_count = 0;
    int64_t prefill_count = 0;
    for (int64_t i = 0; i < count; i++) {
        differences |= expected[i] ^ got[i];
        zero_count += expected[i] == 0;
        prefill_count += expected[i] == prefill;
    }
    *zeros = zero_count;
    *untouched = prefill_count;
    return differences == 0;
}

static void judge_integers(judgement *j, int tensor, kerf_dtype dtype, int64_t count)
{
    enum { FEW_CODES = 2 };
    const uint64_t *expected = j->expected->outputs.bits[tensor];
    const uint64_t *got = j->step->stage.results[tensor];
    const tolerance allowed = tolerance_for(j, tensor, dtype);
    int64_t zeros;
    int64_t untouched;
    const bool equal = count_equal_integers(expected, got, count, j->step->stage.prefill[tensor],
                                            &zeros, &untouched);
    const bool is_loose = allowed.absolute > FEW_CODES || allowed.relative * KERF_TIGHT > 1;
    zeros = dtype == KERF_BOOL || is_loose ? 0 : zeros;
    j->judged += count - untouched;
    j->zeros += zeros;
    j->informative += is_loose ? 0 : count - untouched - zeros;
    for (int64_t i = 0; is_loose && i < count; i++) {
        const double size = fabs((double)kerf_decode(dtype, expected[i]));
        j->informative += size >= KERF_TIGHT * (allowed.absolute + allowed.relative * size);
    }
    for (int64_t i = 0; !equal && i < count; i++) {
        if (expected[i] == got[i])
            continue;
        const long double value = kerf_decode(dtype, expected[i]);
        const long double other = kerf_decode(dtype, got[i]);
        const double most = floor(allowed.absolute + allowed.relative * fabs((double)value));
        if (fabsl(other - value) > most)
            add_doubt((kerf_doubt){tensor, i, (double)value, NAN, most});
    }
}

/* --- Floats ------------------------------------------------------------------------------------
 */

typedef struct {
    const uint64_t *expected_bits, *got_bits;
    const double *expected, *got;
    int64_t count;
    uint64_t prefill;
    double absolute, relative, least; /* the last is the smallest value that tells anything */
} float_output;

/* Counts those that are near enough, and says whether all are. */
KERF_WIDEST static bool count_near_floats(float_output out, judgement *j)
{
    kerf_mask left = (kerf_mask){0, -1, -2, -3} + out.count;
    kerf_mask failed = {0};
    kerf_mask written = {0};
    kerf_mask informative = {0};
    kerf_mask zeros = {0};
    kerf_vec worst = {0};
    for (int64_t i = 0; i < out.count; i += KERF_WIDTH, left -= KERF_WIDTH) {
        const kerf_vec value = KERF_VEC_AT(out.expected + i);
        const kerf_vec size = KERF_ABS(value);
        const kerf_vec error = KERF_ABS(KERF_VEC_AT(out.got + i) - value);
        const kerf_vec allowed = out.absolute + out.relative * size;
        const kerf_mask bits = KERF_MASK_AT(out.expected_bits + i);
        const kerf_mask near = (error <= allowed) & (size <= DBL_MAX);
        const kerf_mask right = near | (bits == KERF_MASK_AT(out.got_bits + i));
        const kerf_mask counted = (left > 0) & (bits != (int64_t)out.prefill);
        const kerf_mask unscalable = (size == 0) | (size > DBL_MAX);
        const kerf_vec share = KERF_ONLY(counted & near, error / (allowed + DBL_MIN));
        failed |= (left > 0) & ~right;
        written -= counted;
        informative -=
            counted & right & ~unscalable & (size >= out.least) & (size >= KERF_TIGHT * allowed);
        zeros -= counted & right & unscalable;
        worst = KERF_LARGER(share, worst);
    }
    for (int i = 0; i < KERF_WIDTH; i++) {
        j->judged += written[i];
        j->informative += informative[i];
        j->zeros += zeros[i];
        j->verdict->worst = worst[i] > j->verdict->worst ? worst[i] : j->verdict->worst;
    }
    return !KERF_ANY(failed);
}

/* Of a contract that allows an error at the scale of the largest result. */
static double normwise_error(const judgement *j, const float_output *out, kerf_dtype scalar)
{
    const double roundings = j->step->runnable->arithmetic.contract.normwise;
    double largest = 0;
    for (int64_t i = 0; roundings > 0 && i < out->count; i++)
        if (isfinite(out->expected[i]) && out->expected_bits[i] != out->prefill)
            largest = fmax(largest, fabs(out->expected[i]));
    return largest > 0 ? roundings * kerf_working_unit(j->step, scalar) * largest : 0;
}

static double within(double value, double highest)
{
    return value > highest ? highest : value < -highest ? -highest : value;
}

static void judge_floats(judgement *j, int tensor, kerf_dtype scalar, int64_t count)
{
    static kerf_scalars room;
    const kerf_stage *stage = &j->step->stage;
    const kerf_format *format = kerf_format_of(scalar);
    const tolerance allowed = tolerance_for(j, tensor, scalar);
    double *expected = (double *)kerf_scalars_reserve(&room, 0, count);
    double *got = (double *)kerf_scalars_reserve(&room, 1, count);
    float_output out = {j->expected->outputs.bits[tensor], stage->results[tensor], expected, got,
                        count, stage->prefill[tensor], allowed.absolute,
                        /* A step of the format is at least this share of a value. */
                        allowed.relative + allowed.ulps * kerf_power_of_two(-format->precision),
                        kerf_power_of_two(format->min_exponent)};
    kerf_decode_all(scalar, out.expected_bits, expected, count);
    kerf_decode_all(scalar, out.got_bits, got, count);
    out.absolute += normwise_error(j, &out, scalar);
    if (count_near_floats(out, j))
        return;
    const double highest = (double)format->highest;
    for (int64_t i = 0; i < count; i++) {
        const double size = fabs(expected[i]);
        if (out.expected_bits[i] == out.got_bits[i] ||
            (fabs(got[i] - expected[i]) <= out.absolute + out.relative * size && isfinite(size)))
            continue;
        /* A NaN from ordinary inputs says that they lie outside the function's domain. */
        if (isnan(size) && (isnan(got[i]) || !(j->special || out.expected_bits[i] == out.prefill)))
            continue;
        const double value = within(expected[i], highest);
        const double steps = allowed.ulps > 0 && !isnan(size) ? (double)kerf_ulp(scalar, value) : 0;
        add_doubt((kerf_doubt){
            tensor, i, value, within(got[i], highest),
            isnan(size) ? 0 : out.absolute + allowed.relative * fabs(value) + allowed.ulps * steps,
            .measured = allowed.measured && !isnan(size)});
    }
}

/* --- What is left in doubt ---------------------------------------------------------------------
 */

static kerf_tolerance comparison_for(const judgement *j, const kerf_doubt *doubt)
{
    return (kerf_tolerance){&j->step->runnable->arithmetic,
                            j->step->stage.plan.walks[doubt->tensor].scalar};
}

static kerf_real real_of(const judgement *j, const kerf_doubt *doubt)
{
    const uint64_t bits = j->expected->outputs.bits[doubt->tensor][doubt->scalar];
    return (kerf_real){kerf_decode(comparison_for(j, doubt).dtype, bits), doubt->allowed};
}

/* The contract, and the rounding of the tolerance's ends, may allow a little more. */
static bool is_right(const judgement *j, const kerf_doubt *doubt)
{
    const kerf_tolerance comparison = comparison_for(j, doubt);
    const uint64_t got = j->step->stage.results[doubt->tensor][doubt->scalar];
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

static int parts_of(const judgement *j, const kerf_doubt *doubt)
{
    return kerf_format_of(j->step->call.tensors[doubt->tensor].dtype)->parts;
}

/* Returns its position. */
static int64_t name_scalar(const judgement *j, const kerf_doubt *doubt, char *name, size_t capacity)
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
static void check_that_it_repeats(const judgement *j)
{
    static kerf_scalars again;
    for (int run = 0; run < 2 && !j->step->runnable->arithmetic.contract.nondeterministic; run++) {
        const bool ran =
            kerf_rerun_reference(j->step, &(kerf_variation){FE_TONEAREST}, &again) >= 0;
        for (const kerf_doubt *doubt = doubts; ran && doubt < doubts + doubt_count; doubt++) {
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
static void report(const judgement *j, const kerf_doubt *doubt)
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
    if (expected == stage->prefill[doubt->tensor]) {
        KERF_SET_STRING(verdict->expected, "it to be left alone");
        verdict->accepted[0] = verdict->ulps[0] = '\0';
    }
}

static void count_wrong(const judgement *j, const kerf_doubt *doubt, int reported)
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

/* Adds the scalars of one output from `first` up to `end`, if it has one element for each input. */
static void add_to_curve(const judgement *j, int tensor, int64_t first, int64_t end, bool right)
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

static void settle_doubts(judgement *j)
{
    static unsigned turn;
    bool measures = false;
    for (const kerf_doubt *doubt = doubts; doubt < doubts + doubt_count; doubt++)
        measures |= doubt->measured;
    if (measures && turn++ % REPEAT_SAMPLING == 0)
        check_that_it_repeats(j);
    if (measures)
        kerf_measure_spread(j->step, doubts, doubt_count);
    int reported = -1;
    for (const kerf_doubt *doubt = doubts; doubt < doubts + doubt_count; doubt++) {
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
            add_to_curve(j, doubt->tensor, doubt->scalar, doubt->scalar + 1, false);
    }
}

static judgement find_doubts(kerf_step *step)
{
    const kerf_stage *stage = &step->stage;
    const kerf_check_kernel *kernel = kerf_check_kernel_of(step->call.it->op);
    const kerf_check_model *model = kernel->model;
    judgement j = {step, kernel, kerf_expected_of(step), &step->call.progress->verdict,
                   step->call.it->all_values};
    double largest_size = 0;
    for (int draw = 0; draw < model->draw_count; draw++) {
        const kerf_drawn *drawn = &j.expected->drawn[draw];
        j.special |= drawn->made && drawn->special;
        if (drawn->made && model->draws[draw].kind == KERF_DRAWS_SIZE &&
            drawn->value > largest_size)
            largest_size = drawn->value;
    }
    j.verdict->longest =
        largest_size > 0 ? (int64_t)largest_size : kerf_max(stage->plan.geometry.longest, 1);
    doubt_count = 0;
    for (int tensor = 0; tensor < stage->plan.geometry.count; tensor++) {
        const int draw = kernel->draw_of_tensor[tensor];
        const kerf_dtype scalar = stage->plan.walks[tensor].scalar;
        const int64_t count =
            kerf_is_output(&kernel->op, tensor) ? kerf_scalars_in(stage, tensor) : 0;
        if (count == 0)
            continue;
        /* It is no result, so two calls need not leave the same there either. */
        if (draw >= 0 && model->draws[draw].kind == KERF_DRAWS_SCRATCH) {
            memset(stage->results[tensor], 0, (size_t)count * sizeof(uint64_t));
            continue;
        }
        /* Those that prove wrong are added again, as such. */
        if (kerf_measured_curve)
            add_to_curve(&j, tensor, 0, count, true);
        if (kerf_format_of(scalar)->floating)
            judge_floats(&j, tensor, scalar, count);
        else
            judge_integers(&j, tensor, scalar, count);
    }
    return j;
}

kerf_doubt *kerf_find_doubts(kerf_step *step, size_t *count)
{
    find_doubts(step);
    *count = doubt_count;
    return doubts;
}

static void compare(kerf_step *step)
{
    judgement j = find_doubts(step);
    if (doubt_count > 0)
        settle_doubts(&j);
    j.verdict->judged = j.judged;
    j.verdict->trivial = j.informative == 0 || 10 * (j.informative + j.zeros) <= j.judged;
}

const kerf_own_reference kerf_check_reference = {kerf_run_reference_side, compare};
