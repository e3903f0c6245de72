/* Running queries, into tables. */
#include "db/connection.h"

#include "db/queries.h"

#include <string.h>

static void add_row(kerf_table *table, sqlite3_stmt *statement, int columns)
{
    size_t bytes = (size_t)columns * sizeof(kerf_cell);
    for (int i = 0; i < columns; i++)
        bytes += (size_t)sqlite3_column_bytes(statement, i) + 1;
    kerf_cell *cells = kerf_resize(NULL, bytes, 1);
    char *room = (char *)(cells + columns);
    for (int i = 0; i < columns; i++) {
        const int type = sqlite3_column_type(statement, i);
        const bool is_number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
        cells[i] = (kerf_cell){type == SQLITE_NULL ? KERF_CELL_NULL
                               : is_number         ? KERF_CELL_NUMBER
                                                   : KERF_CELL_TEXT,
                               room};
        room = stpcpy(room, kerf_db_column(statement, i)) + 1;
    }
    *KERF_APPEND(table->rows, table->count) = (kerf_row){(const char *const *)table->names, cells};
}

/* Finalizes the statement. */
static bool fill_table(kerf_db *db, sqlite3_stmt *statement, kerf_table *table, kerf_error *error)
{
    const int columns = sqlite3_column_count(statement);
    table->names = kerf_new((size_t)columns + 1, sizeof *table->names);
    for (int i = 0; i < columns; i++)
        table->names[i] = kerf_strdup(sqlite3_column_name(statement, i));
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW)
        add_row(table, statement, columns);
    const bool done = status == SQLITE_DONE || kerf_db_fail(db, error);
    sqlite3_finalize(statement);
    return done;
}

bool kerf_db_table(kerf_db *db, kerf_query query, kerf_query_arguments arguments, kerf_table *table,
                   kerf_error *error)
{
    sqlite3_stmt *statement;
    *table = (kerf_table){0};
    if (sqlite3_prepare_v2(db->sqlite, kerf_query_texts[query], -1, &statement, NULL) != SQLITE_OK)
        return kerf_db_fail(db, error);
    for (int i = 0; i < sqlite3_bind_parameter_count(statement); i++)
        sqlite3_bind_text(statement, i + 1, arguments.values[i], -1, NULL);
    return fill_table(db, statement, table, error);
}

bool kerf_db_read(kerf_db *db, kerf_query query, const char *argument, kerf_row_visitor *visit,
                  void *context, kerf_error *error)
{
    kerf_table table;
    const bool read = kerf_db_table(db, query, KERF_WITH(argument), &table, error);
    for (size_t i = 0; read && i < table.count; i++)
        visit(context, &table.rows[i]);
    kerf_table_free(&table);
    return read;
}

/* A read-only connection can still attach, and so create, another file. */
static int refuse_attach(void *unused, int action, const char *a, const char *b, const char *c,
                         const char *d)
{
    (void)unused, (void)a, (void)b, (void)c, (void)d;
    return action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
}

bool kerf_db_sql_table(kerf_db *db, const char *sql, kerf_table *table, kerf_error *error)
{
    sqlite3_stmt *statement;
    sqlite3_stmt *second = NULL;
    const char *rest;
    *table = (kerf_table){0};
    sqlite3_set_authorizer(db->sqlite, refuse_attach, NULL);
    if (sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, &rest) != SQLITE_OK)
        return kerf_fail(error, "%s; queries only read, from the views in 'kerf query --help'",
                         sqlite3_errmsg(db->sqlite));
    const bool alone =
        sqlite3_prepare_v2(db->sqlite, rest, -1, &second, NULL) == SQLITE_OK && !second;
    sqlite3_finalize(second);
    if (!statement || !alone || !sqlite3_stmt_readonly(statement) ||
        sqlite3_column_count(statement) == 0) {
        sqlite3_finalize(statement);
        return kerf_fail(error, "give one statement that only reads, such as: SELECT * FROM runs");
    }
    return fill_table(db, statement, table, error);
}
