/* The parts from which each scenario is made: setting up one call, making it, and judging it. Any
 * of them may settle the verdict, and is then false. Steps last as long as the process. */
#ifndef KERF_CALL_STEP_H
#define KERF_CALL_STEP_H

#include "harness/call/call.h"
#include "harness/oracle/compare.h"

struct kerf_step {
    const kerf_runnable *runnable;
    kerf_stage stage;
    kerf_call call;
    kerf_canary canary;
    kerf_status status;
    const char *changed_mode; /* the floating-point state that it left changed, or NULL */
};

/* One for each bank. */
extern kerf_step kerf_steps[KERF_BANKS];

/* Call once, before the first case. */
bool kerf_steps_init(kerf_error *error);

/* What the kernel is asked to do, in this order. */
enum { KERF_CREATE = 1, KERF_RUN = 2, KERF_DESTROY = 4, KERF_WHOLE_CALL = 7 };

/* `it` must last until the step is judged. */
bool kerf_step_set(kerf_step *step, const kerf_runnable *runnable, const kerf_case *it,
                   kerf_staging staging, kerf_progress *progress);

/* Brackets the time in which kernels run. */
void kerf_step_enter(const kerf_step *step);
void kerf_step_leave(const kerf_step *step);

/* Calls the kernel, on any thread. If `create` refuses, nothing more is done. */
void kerf_step_invoke(kerf_step *step, int actions);

/* Those three in turn. */
void kerf_step_call(kerf_step *step, int actions);

/* Checks the calling convention, memory and the floating-point mode. */
bool kerf_step_collect(kerf_step *step);

/* Checks that the kernel took a valid call. */
bool kerf_step_check_status(const kerf_step *step);

/* All checks of a valid call. */
bool kerf_step_judge(kerf_step *step, kerf_suspect *suspect);

/* How a scenario of one call sets it, and judges it once it is made. */
typedef struct {
    bool (*set)(kerf_step *step, const kerf_runnable *runnable, const kerf_case *it,
                kerf_progress *progress);
    void (*judge)(kerf_step *step);
} kerf_single_call;

/* Also looks for a leak. */
void kerf_run_single(kerf_single_call how, const kerf_runnable *runnable, const kerf_case *it,
                     kerf_progress *progress);

/* That, for a valid call. */
void kerf_run_once(const kerf_runnable *runnable, const kerf_case *it, kerf_progress *progress);

#endif
