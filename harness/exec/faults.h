/* Turns the death of a process into a verdict: signals, sanitizer reports and exit. The handlers
 * write the verdict and end the process. Nothing carries on after a fault. */
#ifndef KERF_EXEC_FAULTS_H
#define KERF_EXEC_FAULTS_H

#include "harness/call/runnable.h"

#include <signal.h>

/* Sent to a kernel that hangs, to get its stack. */
#define KERF_HANG_SIGNAL SIGUSR2

/* Does before the first fork what would otherwise be done at every fault. */
void kerf_faults_prepare(void);

/* With `explain`, a fault also prints its report and its stack. A byte may go to `channel` as
 * soon as the verdict is final, so that nobody need wait for the process to be torn down. */
void kerf_faults_catch(kerf_progress *progress, bool explain, int channel);

/* The verdict for a process that ended with this wait status, and wrote none. */
void kerf_fault_from_status(int status, kerf_verdict *verdict);

#endif
