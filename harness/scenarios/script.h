/* The calls of a schedule and their operator, as sequences and threads run them. There is one
 * script, which lasts as long as the process. */
#ifndef KERF_SCENARIOS_SCRIPT_H
#define KERF_SCENARIOS_SCRIPT_H

#include "harness/call/step.h"

typedef struct {
    const kerf_runnable *runnable;
    const kerf_case *it;
    kerf_progress *progress;
    int count; /* the last is the case's own call */
    kerf_case calls[KERF_BANKS];
    void *instance;
    bool created;
    unsigned staged; /* the banks that are set and not yet collected */
} kerf_script;

kerf_script *kerf_script_begin(const kerf_runnable *runnable, const kerf_case *it,
                               kerf_progress *progress);

/* Sets the tensors of one call, and gives it the operator if there is one. */
kerf_step *kerf_script_set(kerf_script *script, int index);

/* Judges a call that was made. */
bool kerf_script_judge(kerf_script *script, kerf_step *step);

/* Sets, makes and judges one call. The first creates the operator, unless each has its own. */
bool kerf_script_play(kerf_script *script, int index);

/* Puts an operator that has not yet run in the place of any that there is. */
bool kerf_script_renew(kerf_script *script);

/* Destroys the operator. */
void kerf_script_end(kerf_script *script);

#endif
