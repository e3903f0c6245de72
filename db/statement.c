/* Transactions, and the statements that run inside them. */
#include "db/connection.h"

#include "base/printable.h"

#include <stdarg.h>
#include <stdlib.h>

static sqlite3_stmt *prepare(kerf_db *db, const char *sql)
{
    for (size_t i = 0; i < db->prepared_count; i++)
        if (db->prepared[i].sql == sql)
            return db->prepared[i].statement;
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, NULL) == SQLITE_OK)
        *KERF_APPEND(db->prepared, db->prepared_count) = (struct kerf_prepared){sql, statement};
    else
        db->failed = !kerf_db_fail(db, &db->failure);
    return statement;
}

static void bind_printable(sqlite3_stmt *statement, int parameter, const char *value)
{
    kerf_text text = {0};
    if (value)
        kerf_text_printf(&text, "%s", value);
    kerf_make_printable(&text);
    sqlite3_bind_text(statement, parameter, text.data, -1, free);
}

static void bind_bytes(sqlite3_stmt *statement, int parameter, const kerf_text *bytes)
{
    sqlite3_bind_blob64(statement, parameter, kerf_text_string(bytes), bytes->size, NULL);
}

sqlite3_stmt *kerf_db_statement(kerf_db *db, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = db->failed ? NULL : prepare(db, sql);
    va_list values;
    va_start(values, types);
    for (int i = 0; statement && types[i]; i++) {
        if (types[i] == 's')
            sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, NULL);
        else if (types[i] == 'p')
            bind_printable(statement, i + 1, va_arg(values, const char *));
        else if (types[i] == 'b')
            bind_bytes(statement, i + 1, va_arg(values, const kerf_text *));
        else if (types[i] == 'i')
            sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
        else
            sqlite3_bind_double(statement, i + 1, va_arg(values, double));
    }
    va_end(values);
    return statement;
}

bool kerf_db_step(kerf_db *db, sqlite3_stmt *statement)
{
    const int status = db->failed ? SQLITE_DONE : sqlite3_step(statement);
    if (status == SQLITE_ROW)
        return true;
    if (status != SQLITE_DONE)
        db->failed = !kerf_db_fail(db, &db->failure);
    sqlite3_reset(statement);
    return false;
}

int kerf_db_finish(kerf_db *db, sqlite3_stmt *statement)
{
    while (kerf_db_step(db, statement))
        continue;
    return db->failed ? 0 : sqlite3_changes(db->sqlite);
}

const char *kerf_db_column(sqlite3_stmt *statement, int column)
{
    const unsigned char *text = sqlite3_column_text(statement, column);
    return text ? (const char *)text : "";
}

char **kerf_db_strings(kerf_db *db, sqlite3_stmt *statement)
{
    char **strings = NULL;
    size_t count = 0;
    while (kerf_db_step(db, statement))
        *KERF_APPEND(strings, count) = kerf_strdup(kerf_db_column(statement, 0));
    return kerf_grow(strings, count, sizeof *strings);
}

void kerf_db_begin(kerf_db *db)
{
    db->failed = false;
    kerf_db_execute(db, "BEGIN IMMEDIATE", "");
}

bool kerf_db_commit(kerf_db *db, kerf_error *error)
{
    kerf_db_execute(db, "COMMIT", "");
    if (!db->failed)
        return true;
    sqlite3_exec(db->sqlite, "ROLLBACK", NULL, NULL, NULL);
    *error = db->failure;
    return false;
}
