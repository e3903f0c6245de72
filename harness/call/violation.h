/* The verdicts on a function that breaks the calling convention. */
#ifndef KERF_CALL_VIOLATION_H
#define KERF_CALL_VIOLATION_H

#include "harness/call/convention.h"
#include "harness/protocol/verdict.h"

/* No instruction faults, so the function's first stands for the site. */
void kerf_fail_convention(kerf_verdict *verdict, kerf_abi_function function, const char *subject);

/* That, for what a trampoline has found broken. */
void kerf_fail_unpreserved(kerf_verdict *verdict, const kerf_convention *convention);

#endif
