/* Makes the stacks in a report short enough to read. */
#ifndef KERF_EXEC_STACKS_H
#define KERF_EXEC_STACKS_H

#include "base/text.h"

/* Takes out the frames of kerf's own handlers and of what called the adapter, and numbers the rest
 * anew without their addresses. Also drops ASan's dump of shadow memory. */
void kerf_trim_stacks(kerf_text *report);

#endif
