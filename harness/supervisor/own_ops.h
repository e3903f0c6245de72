/* Gives the supervisor the ops that a plugin brings, so that it can read and write their cases. */
#ifndef KERF_SUPERVISOR_OWN_OPS_H
#define KERF_SUPERVISOR_OWN_OPS_H

#include "harness/supervisor/catalog.h"

/* If the loaded entry has such ops, this leaves a worker running, which ends with the process. */
bool kerf_entry_add_ops(const kerf_catalog *catalog, const kerf_entry *entry, kerf_error *error);

#endif
