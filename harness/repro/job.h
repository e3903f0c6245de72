/* The job KERF_REPRO. */
#ifndef KERF_REPRO_JOB_H
#define KERF_REPRO_JOB_H

#include "harness/exec/replay.h"

/* Runs the request's case, and sends the result with a repro if it fails. If the request has no
 * case, it does so for one that the kernel passes. */
void kerf_repro_job(const kerf_request *request, const kerf_loaded *target, kerf_executor *executor,
                    const kerf_runnable *kernel);

#endif
