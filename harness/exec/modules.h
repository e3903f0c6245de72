/* What the code that a worker has loaded is: the plugin, its libraries, and theirs. */
#ifndef KERF_EXEC_MODULES_H
#define KERF_EXEC_MODULES_H

#include "harness/protocol/protocol.h"

/* Sets `code` and `sanitizers`. */
void kerf_describe_modules(const char *plugin, kerf_library_info *info);

#endif
