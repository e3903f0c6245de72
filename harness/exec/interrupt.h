/* Whether the supervisor has asked this worker to end soon. */
#ifndef KERF_EXEC_INTERRUPT_H
#define KERF_EXEC_INTERRUPT_H

#include <stdbool.h>

/* Safe in a signal handler. */
void kerf_session_interrupt(int signal_number);

bool kerf_interrupted(void);

#endif
