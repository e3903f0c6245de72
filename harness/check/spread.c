#include "harness/check/spread.h"

#include "base/random.h"
#include "harness/check/values.h"
#include "reference/decode.h"
#include "reference/precision.h"

#include <fenv.h>
#include <string.h>

typedef enum {
    ROUND,       /* the same inputs, with another rounding */
    NUDGE,       /* all floats move by a few roundings */
    NUDGE_ROUND, /* both, for a result that is coarser than the errors behind it */
    SHAKE,       /* each input moves further, by a share of its own size */
    STIR,        /* by a share of its buffer's largest, which shows terms that a zero hides */
    SHIFT        /* those at some positions move, which shows how many an output depends on */
} run_kind;

typedef enum { EVERYWHERE, FIRST_HALF, SECOND_HALF, FEW } positions;

typedef struct {
    run_kind kind;
    int rounding;
    positions where;
    double step;  /* the largest relative change of an input */
    int64_t skip; /* one position in so many is among the few */
    bool mirrors; /* it moves each input the other way than the run before */
} run_plan;

/* clang-format off */
#define ROUNDED(kind) {kind, FE_UPWARD}, {kind, FE_DOWNWARD}
#define PAIR(kind, step) \
    {kind, FE_TONEAREST, EVERYWHERE, step}, {kind, FE_TONEAREST, EVERYWHERE, step, .mirrors = true}
#define SHIFTED(where, skip) {SHIFT, FE_TONEAREST, where, 0x1p-2, skip}

/* A step of 2^-7 gets through a quantizer of 8 bits in the body, and larger ones through one of
 * fewer. One pair sees a sixteenth of the usual change, or less, once in 20 times, so each kind comes
 * several times. Those that settle most come first. */
static const run_plan plans[] = {
    ROUNDED(ROUND), PAIR(NUDGE, 0), PAIR(SHAKE, 0x1p-7), PAIR(STIR, 0x1p-1),
    SHIFTED(FIRST_HALF, 0), SHIFTED(SECOND_HALF, 0),
    ROUNDED(NUDGE_ROUND), PAIR(NUDGE, 0), PAIR(SHAKE, 0x1p-2), PAIR(STIR, 0x1p-4),
    ROUNDED(NUDGE_ROUND), PAIR(NUDGE, 0), PAIR(SHAKE, 0x1p-7), PAIR(STIR, 1),
    SHIFTED(FIRST_HALF, 0), SHIFTED(SECOND_HALF, 0),
    ROUNDED(NUDGE_ROUND), PAIR(NUDGE, 0), PAIR(SHAKE, 0x1p-2), PAIR(STIR, 0x1p-1),
    ROUNDED(NUDGE_ROUND), PAIR(NUDGE, 0), PAIR(NUDGE, 0), PAIR(STIR, 1),
    ROUNDED(NUDGE_ROUND), ROUNDED(NUDGE_ROUND), ROUNDED(NUDGE_ROUND), ROUNDED(NUDGE_ROUND),
    PAIR(SHAKE, 0x1p-10), PAIR(SHAKE, 0x1p-13), PAIR(SHAKE, 0x1p-16), SHIFTED(FEW, 32), SHIFTED(FEW, 1024)};
/* clang-format on */

/* An output that stays as it was when one position in k moves has no more terms than this times k.
 */
enum { TERMS_PER_SKIP = 32, NUDGE_ROUNDINGS = 4 };

/* Where the reference gives only zeros whatever its inputs, as a layer norm of one element does, it
 * shows no scale for the error. A kernel may leave so many roundings of its largest term. */
enum { RESIDUE_ROUNDINGS = 1 << 12 };

typedef struct {
    kerf_step *step;
    const kerf_check_kernel *kernel;
    const kerf_expected *expected;
    int64_t longest;      /* of the inputs, in scalars */
    double nudge;         /* the step of such a run */
    double largest_float; /* of the inputs */
    double largest_term;  /* the product of each input's largest, where that is above 1 */
    bool rounds;          /* the reference has been seen to, with its inputs or nudged ones */
    bool has_narrow;      /* some buffer is coarser than the arithmetic */
    bool is_last;         /* all runs are made */
    struct output {
        kerf_dtype scalar;
        double unit, highest, largest;
        bool is_narrow; /* its dtype is coarser than that unit */
    } outputs[KERF_MAX_TENSORS];
} measurement;

static kerf_scalars input_values; /* doubles */

static double unit_of(kerf_dtype dtype)
{
    return kerf_power_of_two(-kerf_format_of(dtype)->precision);
}

double kerf_working_unit(const kerf_step *step, kerf_dtype scalar)
{
    const double own = unit_of(scalar == KERF_F64 ? KERF_F64 : KERF_F32);
    const double accumulator = (double)step->runnable->arithmetic.unit;
    return kerf_format_of(step->runnable->arithmetic.contract.accumulator)->floating &&
                   accumulator > own
               ? accumulator
               : own;
}

static double largest_finite(const double *values, int64_t count)
{
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fabs(values[i]) > largest && isfinite(values[i]) ? fabs(values[i]) : largest;
    return largest;
}

static double *decoded(kerf_scalars *room, int tensor, kerf_dtype scalar, const uint64_t *bits,
                       int64_t count)
{
    double *values = (double *)kerf_scalars_reserve(room, tensor, count);
    kerf_decode_all(scalar, bits, values, count);
    return values;
}

static void survey(measurement *m)
{
    static kerf_scalars room;
    const kerf_stage *stage = &m->step->stage;
    for (int param = 0; m->kernel->op.params[param].name; param++)
        if (m->kernel->op.params[param].kind == KERF_SCALAR)
            m->largest_term *= fmax(1, fabs(m->step->call.it->params[param].real));
    for (int tensor = 0; tensor < stage->plan.geometry.count; tensor++) {
        const kerf_walk *walk = &stage->plan.walks[tensor];
        const kerf_format *format = kerf_format_of(walk->scalar);
        if (kerf_is_input(&m->kernel->op, tensor)) {
            const int64_t count = kerf_walk_scalars(walk);
            const double *values =
                decoded(&input_values, tensor, walk->scalar, m->expected->inputs[tensor], count);
            m->longest =
                kerf_max(m->longest, kerf_max(count, stage->plan.geometry.elements[tensor]));
            const double largest = largest_finite(values, count);
            m->largest_term *= fmax(1, largest);
            m->largest_float = fmax(m->largest_float, format->floating ? largest : 0);
        }
        if (!format->floating)
            continue;
        const double unit = kerf_working_unit(m->step, walk->scalar);
        m->nudge = fmax(m->nudge, NUDGE_ROUNDINGS * fmax(unit, unit_of(walk->scalar)));
        m->has_narrow |= unit_of(walk->scalar) > unit;
        if (!kerf_is_output(&m->kernel->op, tensor))
            continue;
        const uint64_t *bits = m->expected->outputs.bits[tensor];
        const int64_t count = kerf_scalars_in(stage, tensor);
        double *values = decoded(&room, 0, walk->scalar, bits, count);
        for (int64_t i = 0; i < count; i++)
            values[i] = bits[i] == stage->prefill[tensor] ? 0 : values[i];
        m->outputs[tensor] =
            (struct output){walk->scalar, unit, (double)format->highest,
                            largest_finite(values, count), unit_of(walk->scalar) > unit};
    }
}

/* The same positions move in each input, so that an element-wise output is changed by one half. */
static bool moves(const run_plan *plan, int64_t element)
{
    if (plan->where == EVERYWHERE)
        return true;
    const uint64_t turn = (uint64_t)(plan - plans) - (plan->where == SECOND_HALF);
    const uint64_t dice = kerf_hash_number(turn, (uint64_t)element);
    return plan->where == FEW ? dice % (uint64_t)plan->skip == 0
                              : (dice & 1) == (plan->where == SECOND_HALF);
}

/* Of the step. A pair of runs goes both ways, so that no tie within their reach is missed. */
static double draw_share(const run_plan *plan, kerf_random *random)
{
    const double share = kerf_signed_unit(random);
    return (plan->step > 0 ? share : share / 2 + copysign(0.5, share)) * (plan->mirrors ? -1 : 1);
}

double kerf_moved_within(const kerf_values *range, double value, double change)
{
    if (value + change >= range->min && value + change <= range->max)
        return value + change;
    const double back = value - 2 * change;
    if (back >= range->min && back <= range->max)
        return back;
    return value - change >= range->min && value - change <= range->max ? value - change : value;
}

static const uint64_t *vary_input(const measurement *m, const run_plan *plan, int tensor,
                                  kerf_random *random)
{
    static kerf_scalars varied;
    const kerf_stage *stage = &m->step->stage;
    const kerf_walk *walk = &stage->plan.walks[tensor];
    const kerf_format *format = kerf_format_of(stage->plan.geometry.tensors[tensor].dtype);
    const int draw = m->kernel->draw_of_tensor[tensor];
    kerf_values range = m->step->call.it->all_values
                            ? kerf_all_values(m->kernel->model, draw, m->expected->drawn)
                            : m->expected->drawn[draw].values;
    const double step = plan->step > 0 ? plan->step : m->nudge;
    const int64_t count = kerf_walk_scalars(walk);
    const double *values = (const double *)input_values.bits[tensor];
    const uint64_t mask = kerf_wrap(walk->scalar, UINT64_MAX);
    if (count == 0 || (!format->floating && plan->step == 0))
        return NULL;
    const double largest = plan->kind == STIR ? largest_finite(values, count) : 0;
    range.min = fmax(range.min, (double)format->lowest);
    range.max = fmin(range.max, (double)format->highest);
    uint64_t *bits = kerf_scalars_reserve(&varied, tensor, count);
    memcpy(bits, m->expected->inputs[tensor], (size_t)count * sizeof *bits);
    for (int64_t i = 0; i < count; i++) {
        if (!moves(plan, i >> (format->parts - 1)) || !isfinite(values[i]))
            continue;
        const double share = plan->kind == SHIFT ? -1 : draw_share(plan, random);
        const double size = plan->kind == STIR ? largest : values[i];
        const double change =
            !format->floating
                ? copysign(plan->kind == STIR ? ceil(size * step * fabs(share) + 0.5) : 1, share)
            : size == 0 && plan->kind >= STIR ? step * share
                                              : size * step * share;
        const double value = kerf_moved_within(&range, values[i], change);
        bits[i] = format->floating ? kerf_encode_quickly(walk->scalar, value)
                                   : (bits[i] + (uint64_t)(int64_t)(value - values[i])) & mask;
    }
    return bits;
}

/* NULL if it has none. */
static const kerf_value *nudge_numbers(const measurement *m, const run_plan *plan,
                                       kerf_random *random)
{
    static kerf_value params[KERF_MAX_PARAMS];
    const kerf_check_model *model = m->kernel->model;
    bool any = false;
    for (int param = 0; param < model->param_count; param++) {
        const kerf_drawn *drawn = &m->expected->drawn[m->kernel->draw_of_param[param]];
        params[param] = m->step->call.it->params[param];
        if (m->kernel->op.params[param].kind != KERF_SCALAR || !drawn->made)
            continue;
        params[param].real = kerf_moved_within(&drawn->values, drawn->value,
                                               drawn->value * m->nudge * draw_share(plan, random));
        any = true;
    }
    return any ? params : NULL;
}

/* From the reference's own result. Infinite for a NaN. */
static double offset_of(const measurement *m, const kerf_doubt *doubt, uint64_t bits)
{
    const struct output *output = &m->outputs[doubt->tensor];
    const double value = (double)kerf_decode(output->scalar, bits);
    return isnan(value) ? INFINITY
                        : fmax(fmin(value, output->highest), -output->highest) - doubt->value;
}

/* A directed rounding also turns rint into ceil or floor, which is no error of arithmetic. So a
 * change counts in full only if it is a few roundings of some number in sight. One that a root may
 * have made of those counts an eighth, and a larger one not at all. */
static void note_rounding(const measurement *m, const run_plan *plan, double change,
                          kerf_doubt *doubt)
{
    const struct output *output = &m->outputs[doubt->tensor];
    const double scale = fmax(1, fmax(m->largest_float, output->largest));
    /* The last rounding of a narrow output says nothing of those before it. */
    if (output->is_narrow)
        change = fmax(change - (double)kerf_ulp(output->scalar, doubt->value), 0);
    const double few = 2 * KERF_SPREAD_FACTOR * output->unit * scale;
    if (change <= few || (plan->kind == ROUND && m->expected->exceptions & FE_OVERFLOW))
        doubt->rounded = fmax(doubt->rounded, change);
    else if (change <= 4 * sqrt(output->unit) * scale)
        doubt->rounded = fmax(doubt->rounded, fmax(few, change / 8));
}

static void note_change(const measurement *m, const run_plan *plan, uint64_t bits,
                        kerf_doubt *doubt)
{
    const struct output *output = &m->outputs[doubt->tensor];
    const double offset = offset_of(m, doubt, bits);
    const double change = fabs(offset);
    const double last_change = fabs(doubt->last_offset);
    /* Where nothing rounds, a nudge only shows the function's own steps. A narrow input's would
     * drown the rounding, so there two runs on the same inputs are held against each other. */
    if (plan->kind == ROUND || (plan->kind == NUDGE_ROUND && m->rounds && !m->has_narrow))
        note_rounding(m, plan, change, doubt);
    else if (plan->kind == NUDGE_ROUND && m->rounds && plan->rounding == FE_DOWNWARD)
        note_rounding(m, plan, fabs(offset - doubt->last_offset), doubt);
    if (plan->kind == NUDGE) {
        /* An element-wise result that is rounded to an integer is held to it, as integers are. */
        const bool is_integer = change == 1 && doubt->value == rint(doubt->value) &&
                                !doubt->mixes && kerf_ulp(output->scalar, doubt->value) <= 0.125;
        doubt->nudged = fmax(doubt->nudged, is_integer ? 0 : change * output->unit / m->nudge);
        doubt->saturates |= m->has_narrow && change > output->largest / 4;
    }
    /* A change far past all outputs may be an exponential's, which does not scale down. Then only
     * the smaller of the pair counts. */
    const double larger = fmax(change, last_change);
    const double linear = larger <= 4 * output->largest ? larger : fmin(change, last_change);
    double *spread = plan->kind == STIR ? &doubt->stirred : &doubt->shaken;
    if (plan->mirrors && plan->step > 0 && isfinite(linear))
        *spread = fmax(*spread, linear * output->unit / plan->step);
    /* A zero that so large a step barely moves is what is left of 1 - 1. */
    if (plan->kind == SHAKE && doubt->value == 0 && change <= KERF_SPREAD_FACTOR * output->unit)
        doubt->rounded = fmax(doubt->rounded, change);
    if (plan->where == FEW && change == 0)
        doubt->terms = kerf_min(doubt->terms, TERMS_PER_SKIP * plan->skip);
    /* An element-wise result changes with just one of the halves, unless it is flat there. */
    doubt->mixes |= plan->where == SECOND_HALF && (last_change > 0) == (change > 0);
    doubt->last_offset = offset;
}

/* A sum in any order is the exact sum of terms that are each off by a rounding for each term. */
static double allowed_error(const measurement *m, const kerf_doubt *doubt)
{
    const struct output *output = &m->outputs[doubt->tensor];
    if (doubt->saturates && doubt->mixes)
        return INFINITY;
    const double terms = m->is_last && doubt->mixes ? (double)doubt->terms : 0;
    /* Where nothing rounds, a change is the function's own, as with floor. */
    const double moved = fmax(m->rounds ? doubt->nudged : 0, doubt->mixes ? doubt->shaken : 0);
    const double last = output->is_narrow && m->rounds && m->expected->exceptions & FE_INEXACT
                            ? (double)kerf_ulp(output->scalar, doubt->value)
                            : 0;
    const double underflow =
        m->expected->exceptions & FE_UNDERFLOW ? (output->unit < 0x1p-50 ? DBL_MIN : FLT_MIN) : 0;
    const bool is_constant_zero = m->is_last && output->largest == 0 && doubt->shaken == 0;
    return doubt->stated + last +
           (is_constant_zero ? RESIDUE_ROUNDINGS * output->unit * m->largest_term : 0) +
           KERF_SPREAD_FACTOR *
               (doubt->rounded + fmax(moved, doubt->mixes ? doubt->stirred : 0) + underflow) +
           (terms > 0 ? terms * fmax(moved, output->unit * fabs(doubt->value)) : 0);
}

static bool update(const measurement *m, kerf_doubt *doubts, size_t count)
{
    bool all_settled = true;
    for (kerf_doubt *doubt = doubts; doubt < doubts + count; doubt++) {
        if (!doubt->measured || kerf_is_settled(doubt))
            continue;
        doubt->allowed = fmax(doubt->allowed, allowed_error(m, doubt));
        all_settled &= kerf_is_settled(doubt);
    }
    return all_settled;
}

int kerf_rerun_varied(kerf_step *step, kerf_variation variation, kerf_scalars *outputs)
{
    const int exceptions = kerf_rerun_reference(step, &variation, outputs);
    if (exceptions >= 0 || !variation.params)
        return exceptions;
    variation.params = NULL;
    return kerf_rerun_reference(step, &variation, outputs);
}

static void run_once(measurement *m, const run_plan *plan, kerf_doubt *doubts, size_t count)
{
    static kerf_scalars outputs;
    const bool is_second = plan->mirrors || (m->has_narrow && plan->rounding == FE_DOWNWARD);
    kerf_random random = {(uint64_t)(plan - plans) - is_second};
    kerf_variation variation = {plan->rounding};
    for (int tensor = 0; plan->kind != ROUND && m->kernel->op.tensors[tensor].name; tensor++)
        if (kerf_is_input(&m->kernel->op, tensor))
            variation.inputs[tensor] = vary_input(m, plan, tensor, &random);
    variation.params =
        plan->kind == NUDGE || plan->kind == NUDGE_ROUND ? nudge_numbers(m, plan, &random) : NULL;
    const int exceptions = kerf_rerun_varied(m->step, variation, &outputs);
    if (exceptions < 0)
        return;
    m->rounds |= plan->kind == NUDGE && exceptions & FE_INEXACT;
    for (kerf_doubt *doubt = doubts; doubt < doubts + count; doubt++)
        if (doubt->measured && !kerf_is_settled(doubt))
            note_change(m, plan, outputs.bits[doubt->tensor][doubt->scalar], doubt);
}

void kerf_measure_spread(kerf_step *step, kerf_doubt *doubts, size_t count)
{
    const kerf_expected *expected = kerf_expected_of(step);
    const bool tiled = step->stage.plan.geometry.tiled != 0;
    measurement m = {step, kerf_check_kernel_of(step->call.it->op), expected, .largest_term = 1,
                     .rounds = expected->exceptions & FE_INEXACT};
    survey(&m);
    for (kerf_doubt *doubt = doubts; doubt < doubts + count; doubt++) {
        doubt->mixes = kerf_scalars_in(&step->stage, doubt->tensor) != m.longest;
        doubt->terms = m.longest;
    }
    for (const run_plan *plan = plans; plan < plans + KERF_COUNT_OF(plans); plan++) {
        if (update(&m, doubts, count))
            return;
        const bool needless = plan->where == FEW && m.longest <= TERMS_PER_SKIP * plan->skip;
        /* A tiled input cannot be changed. */
        if (!needless && !(tiled && plan->kind != ROUND))
            run_once(&m, plan, doubts, count);
    }
    m.is_last = true;
    update(&m, doubts, count);
}
