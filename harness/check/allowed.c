#include "harness/check/allowed.h"

#include "harness/check/nans.h"
#include "harness/oracle/tolerance.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t farthest_from(kerf_dtype scalar, uint64_t bits)
{
    const kerf_format *format = kerf_format_of(scalar);
    const long double value = kerf_decode(scalar, bits);
    if (format->floating)
        return kerf_encode(scalar, isnan(value) ? 0 : NAN);
    const bool is_high = value - format->lowest > format->highest - value;
    return kerf_encode(scalar, is_high ? format->lowest : format->highest);
}

/* The number with the fewest digits that is at least `least`, and at most `slack` more. */
static double shortest(double least, double slack)
{
    for (int digits = 0; digits < DBL_DIG; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*e", digits, least + slack / 2);
        const double rounded = strtod(text, NULL);
        if (rounded >= least && rounded <= least + slack)
            return rounded;
    }
    return least;
}

/* The contract, and the rounding of the tolerance's ends, may allow a little more. */
static double allowed_for(const kerf_step *step, const kerf_doubt *doubt)
{
    const kerf_dtype scalar = step->stage.plan.walks[doubt->tensor].scalar;
    const kerf_format *format = kerf_format_of(scalar);
    const long double value =
        kerf_decode(scalar, kerf_expected_of(step)->outputs.bits[doubt->tensor][doubt->scalar]);
    if (!format->floating || isinf(doubt->allowed) || isinf(value))
        return doubt->allowed;
    const kerf_accepted right = kerf_accepted_reals(
        &(kerf_tolerance){&step->runnable->arithmetic, scalar}, (kerf_real){value, doubt->allowed});
    if (isnan(value))
        return right.low <= right.high ? INFINITY : 0;
    const long double low = fmaxl(right.low, format->lowest);
    const long double high = fminl(right.high, format->highest);
    return shortest((double)fmaxl(value - low, high - value),
                    (double)kerf_ulp(scalar, fminl(fabsl(low), fabsl(high))) / 4);
}

/* A scalar is in doubt unless even the worst result for it passes. */
void kerf_allowed_errors(kerf_step *step, double **allowed)
{
    const kerf_check_kernel *kernel = kerf_check_kernel_of(step->call.it->op);
    const kerf_expected *expected = kerf_expected_of(step);
    kerf_stage *stage = &step->stage;
    for (int tensor = 0; tensor < stage->plan.geometry.count; tensor++) {
        const int draw = kernel->draw_of_tensor[tensor];
        const bool judged = expected->ran && kerf_is_output(&kernel->op, tensor) &&
                            (draw < 0 || kernel->model->draws[draw].kind != KERF_DRAWS_SCRATCH);
        const int64_t count = judged ? kerf_scalars_in(stage, tensor) : 0;
        allowed[tensor] = judged || expected->changed >> tensor & 1
                              ? kerf_new((size_t)count + 1, sizeof **allowed)
                              : NULL;
        for (int64_t i = 0; i < count; i++) {
            allowed[tensor][i] = INFINITY;
            stage->results[tensor][i] =
                farthest_from(stage->plan.walks[tensor].scalar, expected->outputs.bits[tensor][i]);
        }
    }
    if (!expected->ran)
        return;
    size_t count;
    kerf_doubt *doubts = kerf_find_doubts(step, &count);
    kerf_measure_spread(step, doubts, count);
    kerf_excuse_accidental_nans(step, doubts, count);
    for (const kerf_doubt *doubt = doubts; doubt < doubts + count; doubt++)
        allowed[doubt->tensor][doubt->scalar] = allowed_for(step, doubt);
}
