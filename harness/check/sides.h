/* Running a check's body for its reference, and for its kernel. What is kept lasts until the step
 * is next set. */
#ifndef KERF_CHECK_SIDES_H
#define KERF_CHECK_SIDES_H

#include "harness/call/step.h"
#include "harness/check/model.h"

/* Scalars by tensor, dense and row-major, with room to the end of a vector. It only grows. */
typedef struct {
    uint64_t *bits[KERF_MAX_TENSORS];
    int64_t capacity[KERF_MAX_TENSORS];
} kerf_scalars;

uint64_t *kerf_scalars_reserve(kerf_scalars *scalars, int tensor, int64_t count);

/* What the reference did with a step's case. */
typedef struct {
    bool ran;
    int passed_by; /* the comparisons before the kernel's */
    kerf_drawn drawn[KERF_MOST_DRAWS];
    kerf_stated returned;
    const uint64_t *inputs[KERF_MAX_TENSORS]; /* as they were drawn */
    kerf_scalars outputs;
    int exceptions; /* of floating point, as fetestexcept gives them */
    double seconds;
    uint32_t changed; /* the inputs that the body changed before the call, one bit each */
    kerf_scalars prepared;
} kerf_expected;

const kerf_expected *kerf_expected_of(const kerf_step *step);

void kerf_run_reference_side(kerf_step *step);
kerf_status kerf_run_kernel_side(const kerf_call *call);

/* Another run of the reference. */
typedef struct {
    int rounding;                             /* as fesetround takes it */
    const uint64_t *inputs[KERF_MAX_TENSORS]; /* NULL for those that stay */
    const kerf_value *params;                 /* or NULL */
} kerf_variation;

/* After the kernel's results are collected, which stay as they are. Returns the exceptions, or -1
 * if the body takes another way with those values. */
int kerf_rerun_reference(kerf_step *step, const kerf_variation *variation, kerf_scalars *outputs);

/* Of one output. */
static inline int64_t kerf_scalars_in(const kerf_stage *stage, int tensor)
{
    int64_t count = 0;
    for (int run = 0; run < stage->samples[tensor].count; run++)
        count += stage->samples[tensor].runs[run].length;
    return count * kerf_format_of(stage->plan.geometry.tensors[tensor].dtype)->parts;
}

#endif
