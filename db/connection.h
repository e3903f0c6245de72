/* What the files of this folder share. */
#ifndef KERF_DB_CONNECTION_H
#define KERF_DB_CONNECTION_H

#include "db/db.h"

#include <sqlite3.h>

struct kerf_db {
    sqlite3 *sqlite;
    char *path;
    bool failed; /* since kerf_db_begin */
    kerf_error failure;
};

/* Puts SQLite's last message, with the file's name, into the error. Returns false. */
bool kerf_db_fail(const kerf_db *db, kerf_error *error);

#endif
