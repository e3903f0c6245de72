#include "harness/exec/interrupt.h"

#include <signal.h>

static volatile sig_atomic_t interrupted;

void kerf_session_interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = true;
}

bool kerf_interrupted(void)
{
    return interrupted;
}
