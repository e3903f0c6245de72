/* The folder that holds all that runs produce: db/, corpus/, findings/, reports/ and tmp/. */
#ifndef KERF_SUPERVISOR_WORKSPACE_H
#define KERF_SUPERVISOR_WORKSPACE_H

#include "db/db.h"

/* Opens the database of a workspace that exists, to read. */
kerf_db *kerf_workspace_read(const char *dir, kerf_error *error);

/* Creates whatever is missing, and opens the database to write. */
kerf_db *kerf_workspace_open(const char *dir, kerf_error *error);

/* Removes what kerf keeps there, and nothing else. */
void kerf_workspace_clear(const char *dir);

/* Makes the run's scratch folder, and returns a descriptor that holds its lock, or -1. The lock
 * tells later runs that this one is alive. */
int kerf_workspace_claim(const char *dir, const char *run, kerf_error *error);

/* Whether no process holds that run's lock. If so, its scratch folder is removed. */
bool kerf_workspace_reclaim(const char *dir, const char *run);

/* Reclaims the folder of every dead run, which may have died before the database knew of it. Call
 * this and kerf_workspace_claim in a transaction, so that no folder goes before it is locked. */
void kerf_workspace_sweep(const char *dir);

/* Writes findings/ID.json for that finding, or for all if `id` is NULL. */
bool kerf_workspace_write_cases(kerf_db *db, const char *dir, const char *id, kerf_error *error);
void kerf_workspace_remove_case(const char *dir, const char *id);

#endif
