/* Makes the stacks in a report fit to read. */
#ifndef KERF_EXEC_STACKS_H
#define KERF_EXEC_STACKS_H

#include "base/text.h"

/* Takes out the frames of kerf's own handlers and of what called the adapter, and gives the rest
 * their source lines in place of their addresses. Also drops ASan's dump of shadow memory. */
void kerf_tidy_stacks(kerf_text *report);

#endif
