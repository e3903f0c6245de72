/* Opening a database, and bringing its schema up to date. */
#include "db/connection.h"

#include "harness/base/text.h"

#include <stdlib.h>

enum { APPLICATION_ID = 0x6b657266 /* "kerf" */, BUSY_MILLISECONDS = 30000 };

static const char schema[] = {
#include "db/schema.sql.inc"
    0};

/* Entry i takes a database from version i to version i + 1. */
static const char *const migrations[] = {schema};
enum { SCHEMA_VERSION = sizeof migrations / sizeof migrations[0] };

bool kerf_db_fail(const kerf_db *db, kerf_error *error)
{
    return kerf_fail(error, "%s: %s", db->path, sqlite3_errmsg(db->sqlite));
}

static bool execute(const kerf_db *db, const char *sql, kerf_error *error)
{
    return sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK || kerf_db_fail(db, error);
}

static bool read_version(const kerf_db *db, int *version, kerf_error *error)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(db->sqlite,
                       "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) "
                       "FROM pragma_user_version, pragma_application_id",
                       -1, &statement, NULL);
    const bool read =
        (statement && sqlite3_step(statement) == SQLITE_ROW) || kerf_db_fail(db, error);
    *version = read ? sqlite3_column_int(statement, 0) : 0;
    const bool foreign = read && sqlite3_column_int(statement, 1) != APPLICATION_ID &&
                         sqlite3_column_int(statement, 2) > 0;
    sqlite3_finalize(statement);
    if (foreign || *version < 0)
        return kerf_fail(error, "%s: not a kerf database; choose another --dir", db->path);
    if (*version > SCHEMA_VERSION)
        return kerf_fail(error, "%s: schema version %d, but this kerf knows up to %d; upgrade kerf",
                         db->path, *version, SCHEMA_VERSION);
    return read;
}

static bool migrate(const kerf_db *db, kerf_error *error)
{
    int version = 0;
    /* Changing the journal mode does not wait for another process that is doing the same. */
    for (int tries = 0; !execute(db, "PRAGMA journal_mode = WAL", error); tries++) {
        if (sqlite3_errcode(db->sqlite) != SQLITE_BUSY || tries == 100)
            return false;
        sqlite3_sleep(20);
    }
    if (!execute(db, "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; BEGIN IMMEDIATE",
                 error) ||
        !read_version(db, &version, error))
        return false;
    for (; version < SCHEMA_VERSION; version++)
        if (!execute(db, migrations[version], error))
            return false;
    char *finish =
        kerf_format_string("PRAGMA user_version = %d; PRAGMA application_id = %d; COMMIT",
                           SCHEMA_VERSION, APPLICATION_ID);
    const bool finished = execute(db, finish, error);
    free(finish);
    return finished;
}

kerf_db *kerf_db_open(const char *path, bool writable, kerf_error *error)
{
    kerf_db *db = kerf_new(1, sizeof *db);
    db->path = kerf_strdup(path);
    const int flags = writable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    int version = 0;
    bool good =
        sqlite3_open_v2(path, &db->sqlite, flags, NULL) == SQLITE_OK || kerf_db_fail(db, error);
    if (good)
        sqlite3_busy_timeout(db->sqlite, BUSY_MILLISECONDS);
    good = good && read_version(db, &version, error);
    if (good && writable)
        good = migrate(db, error);
    else if (good && version < SCHEMA_VERSION)
        good = kerf_fail(error, "%s: holds no run yet; start one with 'kerf run'", path);
    if (good)
        return db;
    kerf_db_close(db);
    return NULL;
}

void kerf_db_close(kerf_db *db)
{
    if (!db)
        return;
    sqlite3_close(db->sqlite);
    free(db->path);
    free(db);
}
