#include "harness/check/nans.h"

#include "base/random.h"

#include <fenv.h>

typedef enum { STAY, UP, DOWN, BY_TURNS, AT_RANDOM } direction;

/* Another run of the reference. */
typedef struct {
    int rounding;
    direction way; /* by turns, each buffer goes the other way than the one before */
    double origin; /* if not 0, the inputs move from there, and not from their own values */
} probe;

/* clang-format off */
#define MOVED(way) {FE_TONEAREST, way}
#define AROUND(origin) {FE_TONEAREST, AT_RANDOM, origin}
/* One way for all gets a whole row off the edge of a domain, as for a sum of x log x. Where a
 * rounding decides, as for acos of a cosine, each run is another throw. */
static const probe nearby[] = {
    MOVED(AT_RANDOM), MOVED(UP), MOVED(DOWN), MOVED(BY_TURNS), {FE_UPWARD}, {FE_DOWNWARD},
    {FE_UPWARD, AT_RANDOM}, {FE_DOWNWARD, AT_RANDOM}, {FE_TOWARDZERO, AT_RANDOM},
    MOVED(AT_RANDOM), MOVED(AT_RANDOM), MOVED(AT_RANDOM), MOVED(AT_RANDOM), MOVED(AT_RANDOM),
    MOVED(AT_RANDOM), MOVED(AT_RANDOM), MOVED(AT_RANDOM), MOVED(AT_RANDOM), MOVED(AT_RANDOM)};
static const probe elsewhere[] = {AROUND(0.5), AROUND(4), AROUND(-0.5), AROUND(-4), AROUND(5e3)};
/* clang-format on */

/* By up to 1%, or as much more as the dtype needs to move at all. A value below 1 moves as far as 1
 * does, or as the end of a smaller range. */
static double moved(const kerf_values *range, kerf_dtype scalar, double value, double sign,
                    kerf_random *random)
{
    const kerf_format *format = kerf_format_of(scalar);
    if (!format->floating)
        return kerf_moved_within(range, rint(value), sign);
    const double size = fmax(fabs(value), fmin(1, fmax(-range->min, range->max)));
    const double step = fmax(0x1p-7, ldexp(4, -format->precision));
    return kerf_moved_within(range, value,
                             sign * size * step * (0.75 + kerf_signed_unit(random) / 4));
}

static double sign_for(const probe *how, int tensor, kerf_random *random)
{
    const bool down = how->way == AT_RANDOM  ? kerf_one_in(random, 2)
                      : how->way == BY_TURNS ? tensor % 2 != 0
                                             : how->way == DOWN;
    return down ? -1 : 1;
}

static const uint64_t *move_input(const kerf_step *step, const probe *how, int tensor,
                                  kerf_random *random)
{
    static kerf_scalars room;
    const kerf_expected *expected = kerf_expected_of(step);
    const kerf_walk *walk = &step->stage.plan.walks[tensor];
    const kerf_check_kernel *kernel = kerf_check_kernel_of(step->call.it->op);
    const kerf_values *range = &expected->drawn[kernel->draw_of_tensor[tensor]].values;
    const int64_t count = kerf_walk_scalars(walk);
    uint64_t *bits = kerf_scalars_reserve(&room, tensor, count);
    for (int64_t i = 0; i < count; i++) {
        const double value = how->origin != 0
                                 ? fmin(fmax(how->origin, range->min), range->max)
                                 : (double)kerf_decode(walk->scalar, expected->inputs[tensor][i]);
        bits[i] = kerf_encode(
            walk->scalar, moved(range, walk->scalar, value, sign_for(how, tensor, random), random));
    }
    return bits;
}

static const kerf_value *move_numbers(const kerf_step *step, const probe *how, kerf_random *random)
{
    static kerf_value params[KERF_MAX_PARAMS];
    const kerf_check_kernel *kernel = kerf_check_kernel_of(step->call.it->op);
    for (int param = 0; param < kernel->model->param_count; param++) {
        const kerf_drawn *drawn = &kerf_expected_of(step)->drawn[kernel->draw_of_param[param]];
        params[param] = step->call.it->params[param];
        if (kernel->op.params[param].kind == KERF_SCALAR && drawn->made)
            params[param].real =
                moved(&drawn->values, KERF_F32, drawn->value, sign_for(how, param, random), random);
    }
    return params;
}

/* Gives `allowed` to each NaN that one of the runs turns into a number. */
static void run_probes(kerf_step *step, const probe *probes, size_t probe_count, double allowed,
                       kerf_doubt *doubts, size_t count)
{
    static kerf_scalars outputs;
    const kerf_op *op = step->call.it->op;
    kerf_random random = {0};
    bool any_left = true;
    for (const probe *how = probes; any_left && how < probes + probe_count; how++) {
        kerf_variation variation = {how->rounding};
        for (int tensor = 0; how->way != STAY && op->tensors[tensor].name; tensor++)
            if (kerf_is_input(op, tensor))
                variation.inputs[tensor] = move_input(step, how, tensor, &random);
        variation.params = how->way != STAY ? move_numbers(step, how, &random) : NULL;
        if (kerf_rerun_varied(step, variation, &outputs) < 0)
            continue;
        any_left = false;
        for (kerf_doubt *doubt = doubts; doubt < doubts + count; doubt++) {
            if (!doubt->nan_may_be_accident)
                continue;
            const kerf_dtype scalar = step->stage.plan.walks[doubt->tensor].scalar;
            doubt->nan_may_be_accident =
                isnan(kerf_decode(scalar, outputs.bits[doubt->tensor][doubt->scalar]));
            doubt->allowed = doubt->nan_may_be_accident ? doubt->allowed : allowed;
            any_left |= doubt->nan_may_be_accident;
        }
    }
}

static bool has_size_below_two(const kerf_step *step)
{
    const kerf_check_model *model = kerf_check_kernel_of(step->call.it->op)->model;
    for (int draw = 0; draw < model->draw_count; draw++) {
        const kerf_drawn *drawn = &kerf_expected_of(step)->drawn[draw];
        if (model->draws[draw].kind == KERF_DRAWS_SIZE && drawn->made && fabs(drawn->value) < 2)
            return true;
    }
    return false;
}

static bool any_in_question(const kerf_doubt *doubts, size_t count)
{
    for (const kerf_doubt *doubt = doubts; doubt < doubts + count; doubt++)
        if (doubt->nan_may_be_accident)
            return true;
    return false;
}

void kerf_excuse_accidental_nans(kerf_step *step, kerf_doubt *doubts, size_t count)
{
    if (!any_in_question(doubts, count))
        return;
    /* A tiled input cannot be changed, so nothing can be shown. */
    if (!(kerf_expected_of(step)->exceptions & (FE_OVERFLOW | FE_UNDERFLOW)) &&
        !step->stage.plan.geometry.tiled) {
        run_probes(step, nearby, KERF_COUNT_OF(nearby), INFINITY, doubts, count);
        if (!has_size_below_two(step) || !any_in_question(doubts, count))
            return;
        /* The mean of no elements is 0/0 whatever the inputs, and so is the variance of one. */
        run_probes(step, elsewhere, KERF_COUNT_OF(elsewhere), 0, doubts, count);
    }
    for (kerf_doubt *doubt = doubts; doubt < doubts + count; doubt++)
        if (doubt->nan_may_be_accident)
            doubt->allowed = INFINITY;
}
