/* Runs a SLEEF function over a tensor, one vector at a time, or writes source that does. */
#ifndef KERF_TARGETS_SLEEF_CALL_H
#define KERF_TARGETS_SLEEF_CALL_H

#include "targets/sleef/functions.h"

/* A kernel's context. */
typedef struct {
    const sleef_function *function;
    size_t bytes; /* in one operand: 4, 8, 16, 32 or 64 */
    char symbol[64];
    void (*address)(void);
} sleef_kernel;

kerf_status sleef_run(const kerf_call *call);
void sleef_repro(const kerf_call *call, kerf_repro *repro);

#endif
