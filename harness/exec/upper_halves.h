/* Finds out whether a failure is the work of garbage in the upper half of a 32-bit argument. */
#ifndef KERF_EXEC_UPPER_HALVES_H
#define KERF_EXEC_UPPER_HALVES_H

#include "harness/call/runnable.h"

/* Runs the failed case again, with the `clean` and `extends_sign` of `how`. */
typedef struct {
    void (*run)(void *context, kerf_convention how, kerf_verdict *verdict);
    void *context;
} kerf_rerun;

/* `seen` is of the run that gave the verdict. If the case passes with clean upper halves, the
 * verdict comes to name the argument. If it fails in another way, that becomes the verdict. */
void kerf_blame_upper_half(kerf_rerun rerun, const kerf_convention *seen, kerf_verdict *verdict);

#endif
