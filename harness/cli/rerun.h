/* What replay, minimize and repro share: finding the case that the operand names, and running a job
 * on it wherever it belongs. */
#ifndef KERF_CLI_RERUN_H
#define KERF_CLI_RERUN_H

#include "harness/cli/command.h"

#include <stdio.h>

#define KERF_RERUN_FLAGS                                                                  \
    (KERF_TAKES(TARGET) | KERF_TAKES(ISA) | KERF_TAKES(LIBRARY) | KERF_TAKES(REFERENCE) | \
     KERF_TAKES(CONTRACT) | KERF_TAKES(LANE) | KERF_TAKES(TIMEOUT) | KERF_TAKES(DIR))

typedef struct {
    kerf_job job;
    FILE *log; /* gets the case, and a line for each place where it ran */
    /* Set by kerf_rerun. The caller frees the result. */
    kerf_result first_failure;
    char target[KERF_NAME_SIZE]; /* on which that was */
} kerf_rerun_job;

/* A finding runs where it has failed, and any other case on each instruction set that can run.
 * KERF_MINIMIZE and KERF_REPRO stop at the first failure, and KERF_DEBUG takes the first place that
 * can run. Returns the exit code that replay has. */
kerf_exit kerf_rerun(const kerf_arguments *arguments, kerf_rerun_job *job, kerf_error *error);

/* Adds to a request what KERF_REPRO needs. */
void kerf_request_repro(const kerf_arguments *arguments, const kerf_entry *entry, const char *isa,
                        kerf_request *request);

#endif
