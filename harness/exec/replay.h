/* Running a saved case, and putting what came of it into words. */
#ifndef KERF_EXEC_REPLAY_H
#define KERF_EXEC_REPLAY_H

#include "harness/exec/executor.h"
#include "harness/exec/loader.h"

/* Reads a saved case for `kernel`, and checks that the kernel takes it. */
bool kerf_case_for_kernel(const kerf_runnable *kernel, const kerf_text *bytes, kerf_case *it,
                          kerf_error *error);

/* Runs a case in a fresh process, and fills in all of `result` but its id and trigger. */
void kerf_explain_case(kerf_executor *executor, const kerf_runnable *kernel, const kerf_case *it,
                       kerf_verdict *verdict, kerf_result *result);

/* Fills in the same from a verdict, without running anything. */
void kerf_result_from_verdict(const kerf_runnable *kernel, const kerf_case *it,
                              const kerf_verdict *verdict, kerf_result *result);

void kerf_send_result(kerf_result *result); /* and frees it */

/* Replaces the distance of an access that was stopped by how far it goes, if that can be told. */
enum { KERF_FARTHEST_MEASURED = 1024 };
void kerf_measure_reach(kerf_executor *executor, const kerf_runnable *kernel, const kerf_case *it,
                        kerf_verdict *verdict);

/* What changes in a wrong output with what memory holds where the kernel should not look. */
typedef enum {
    KERF_CHANGES_NOTHING,
    KERF_CHANGES_OTHERS,
    KERF_CHANGES_REPORTED
} kerf_canary_effect;
kerf_canary_effect kerf_effect_of_canary(kerf_executor *executor, const kerf_runnable *kernel,
                                         const kerf_case *it, const kerf_verdict *verdict);

#endif
