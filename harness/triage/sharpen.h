/* One stray access shows as a wrong value, a crash or a guard fault, depending on what lies beside
 * the tensor. This brings those to one form, so that they become one finding. */
#ifndef KERF_TRIAGE_SHARPEN_H
#define KERF_TRIAGE_SHARPEN_H

#include "harness/exec/executor.h"

/* May change the case's placement and layouts, and its verdict with them. Returns whether the
 * signature changed. */
bool kerf_sharpen(kerf_executor *executor, const kerf_runnable *kernel, kerf_case *it,
                  kerf_verdict *verdict);

#endif
