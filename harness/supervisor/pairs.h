/* Which KernelBench problem each solution is for. docs/kernelbench.md gives the rules. */
#ifndef KERF_SUPERVISOR_PAIRS_H
#define KERF_SUPERVISOR_PAIRS_H

#include "harness/supervisor/catalog.h"

/* Each path is a file or a folder. Fails before anything loads if a solution has no problem. */
bool kerf_add_pairs(kerf_catalog *catalog, const char *solutions, const char *problems,
                    kerf_error *error);

#endif
