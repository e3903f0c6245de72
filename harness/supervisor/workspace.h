/* The folder that holds all that runs produce: db/, corpus/, findings/, reports/ and tmp/. Paths
 * that these functions return are the caller's to free. */
#ifndef KERF_SUPERVISOR_WORKSPACE_H
#define KERF_SUPERVISOR_WORKSPACE_H

#include "db/db.h"
#include "harness/supervisor/plan.h"

/* Opens the database of a workspace that exists, to read. */
kerf_db *kerf_workspace_read(const char *dir, kerf_error *error);

/* Creates whatever is missing, and opens the database to write. */
kerf_db *kerf_workspace_open(const char *dir, kerf_error *error);

/* Makes the run's scratch folder, and returns a descriptor that holds its lock, or -1. The lock
 * tells later runs that this one is alive. */
int kerf_workspace_claim(const char *dir, const char *run, kerf_error *error);

/* Whether no process holds that run's lock. If so, its scratch folder is removed. */
bool kerf_workspace_reclaim(const char *dir, const char *run);

char *kerf_workspace_corpus(const char *dir, const kerf_entry *entry);

/* Copies the seed cases that come with kerf into the corpus of each kernel that they suit. */
bool kerf_workspace_seed(const char *dir, const kerf_unit *unit, const kerf_selection *selection,
                         kerf_error *error);

#endif
