/* Holds a check's kernel against what its reference gave. */
#include "harness/check/checks.h"
#include "harness/check/doubts.h"
#include "harness/oracle/error_curve.h"
#include "harness/oracle/slices.h"
#include "reference/decode.h"
#include "reference/precision.h"
#include "reference/vectors.h"

#include <string.h>

/* The part of an output's tolerance that needs no measuring. */
typedef struct {
    double absolute, relative, ulps;
    bool measured; /* it has more */
} tolerance;

static void add_doubt(kerf_judgement *j, kerf_doubt doubt)
{
    static kerf_doubt *room;
    static size_t capacity;
    if (!room || j->doubt_count == capacity) {
        capacity = 2 * capacity + 64;
        room = kerf_resize(room, capacity, sizeof *room);
    }
    doubt.allowed = doubt.stated;
    j->doubts = room;
    room[j->doubt_count++] = doubt;
}

static tolerance tolerance_for(const kerf_judgement *j, int tensor, kerf_dtype scalar)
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

static void judge_integers(kerf_judgement *j, int tensor, kerf_dtype dtype, int64_t count)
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
            add_doubt(j, (kerf_doubt){tensor, i, (double)value, NAN, most});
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
KERF_WIDEST static bool count_near_floats(float_output out, kerf_judgement *j)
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
static double normwise_error(const kerf_judgement *j, const float_output *out, kerf_dtype scalar)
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

/* A kernel may also compute the bits of a prefill: among all inputs there is one for it, and 16
 * bits come up by chance, unless they are a signalling NaN that no input holds. */
static bool is_unwritten(const kerf_judgement *j, int tensor, const float_output *out, int64_t i)
{
    const bool is_wide = j->step->stage.plan.walks[tensor].width >= sizeof(float);
    return out->got_bits[i] == out->prefill && !kerf_is_input(&j->kernel->op, tensor) &&
           !j->step->call.it->all_values && (is_wide || (isnan(out->got[i]) && !j->special));
}

/* Where the reference gives NaN, and the kernel other bits. */
static void doubt_nan(kerf_judgement *j, int tensor, const float_output *out, int64_t i)
{
    const bool unwritten = is_unwritten(j, tensor, out, i);
    const bool is_free =
        isnan(out->got[i]) || j->step->runnable->arithmetic.contract.nan_unspecified;
    const bool is_ordinary = !j->special && out->expected_bits[i] != out->prefill;
    if (unwritten || !is_free)
        add_doubt(j, (kerf_doubt){tensor, i, NAN, out->got[i], .unwritten = unwritten,
                                  .nan_may_be_accident = is_ordinary && !unwritten});
}

static void judge_floats(kerf_judgement *j, int tensor, kerf_dtype scalar, int64_t count)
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
        if (isnan(size)) {
            doubt_nan(j, tensor, &out, i);
            continue;
        }
        const double value = within(expected[i], highest);
        const double steps = allowed.ulps > 0 ? (double)kerf_ulp(scalar, value) : 0;
        add_doubt(j,
                  (kerf_doubt){tensor, i, value, within(got[i], highest),
                               out.absolute + allowed.relative * fabs(value) + allowed.ulps * steps,
                               .measured = allowed.measured});
    }
}

static kerf_judgement find_doubts(kerf_step *step)
{
    const kerf_stage *stage = &step->stage;
    const kerf_check_kernel *kernel = kerf_check_kernel_of(step->call.it->op);
    const kerf_check_model *model = kernel->model;
    kerf_judgement j = {step, kernel, kerf_expected_of(step), &step->call.progress->verdict,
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
            kerf_judgement_add_to_curve(&j, tensor, 0, count, true);
        if (kerf_format_of(scalar)->floating)
            judge_floats(&j, tensor, scalar, count);
        else
            judge_integers(&j, tensor, scalar, count);
    }
    return j;
}

kerf_doubt *kerf_find_doubts(kerf_step *step, size_t *count)
{
    const kerf_judgement j = find_doubts(step);
    *count = j.doubt_count;
    return j.doubts;
}

static void compare(kerf_step *step)
{
    kerf_judgement j = find_doubts(step);
    if (j.doubt_count > 0)
        kerf_settle_doubts(&j);
    j.verdict->judged = j.judged;
    j.verdict->trivial = j.informative == 0 || 10 * (j.informative + j.zeros) <= j.judged;
}

const kerf_own_reference kerf_check_reference = {kerf_run_reference_side, compare};
