#include "db/connection.h"

#include "harness/base/text.h"

struct kerf_row {
    sqlite3_stmt *statement;
};

#define FINDING_ORDER " ORDER BY target, op, kernel, kind, elements, id"

static const char *const queries[] = {
    [KERF_ALL_FINDINGS] = "SELECT * FROM findings" FINDING_ORDER,
    [KERF_FINDINGS_WITH_PREFIX] =
        "SELECT * FROM findings WHERE instr(id, lower(?)) = 1 ORDER BY id",
    [KERF_FINDINGS_OF_RUN] = "SELECT * FROM findings WHERE id IN (SELECT finding FROM observations "
                             "WHERE run = ? AND outcome != 'passed')" FINDING_ORDER,
    [KERF_CASES_OF_TARGET] =
        "SELECT f.id, f.kind, f.case_json, min(o.run) AS first_run FROM finding_cases f "
        "JOIN observations o ON o.finding = f.id JOIN setups s ON s.id = o.setup "
        "WHERE s.target = ? GROUP BY f.id ORDER BY f.elements, f.id",
    [KERF_SETUPS_OF_FINDING] =
        "SELECT plugin, library, contract, lane, isa FROM setups s JOIN observations o "
        "ON o.setup = s.id WHERE o.finding = ? AND o.outcome != 'passed' "
        "GROUP BY s.id ORDER BY s.run DESC, isa",
    [KERF_IDLE_ACCEPTANCES] = "SELECT finding FROM acceptances WHERE run = ? AND finding NOT IN "
                              "(SELECT id FROM findings WHERE state != 'fixed') ORDER BY finding",
    [KERF_ALL_RUNS] = "SELECT * FROM runs ORDER BY id",
    [KERF_LATEST_RUN] = "SELECT * FROM runs ORDER BY id DESC LIMIT 1",
    [KERF_OPEN_RUNS] = "SELECT id FROM run_log WHERE finished IS NULL",
    [KERF_SETUPS_OF_RUN] =
        "SELECT target, isa, version, problem, coalesce(sum(cases), 0) AS cases, "
        "coalesce(sum(rejected), 0) AS rejected, "
        "group_concat(kernel, ', ') FILTER (WHERE cases = 0) AS idle_kernels "
        "FROM setups s LEFT JOIN kernel_work w ON w.setup = s.id WHERE run = ? "
        "GROUP BY s.id ORDER BY target, library, coalesce(sum(cases), 0) = 0, problem, isa",
    [KERF_KERNELS_OF_RUN] = "SELECT * FROM kernel_stats WHERE run = ? ORDER BY target, isa, kernel",
};

/* Finalizes the statement. */
static bool visit_rows(kerf_db *db, sqlite3_stmt *statement, kerf_row_visitor *visit, void *context,
                       kerf_error *error)
{
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW)
        visit(context, &(kerf_row){statement});
    const bool done = status == SQLITE_DONE || kerf_db_fail(db, error);
    sqlite3_finalize(statement);
    return done;
}

bool kerf_db_read(kerf_db *db, kerf_query query, const char *argument, kerf_row_visitor *visit,
                  void *context, kerf_error *error)
{
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(db->sqlite, queries[query], -1, &statement, NULL) != SQLITE_OK)
        return kerf_db_fail(db, error);
    if (argument)
        sqlite3_bind_text(statement, 1, argument, -1, NULL);
    return visit_rows(db, statement, visit, context, error);
}

/* A read-only connection can still attach, and so create, another file. */
static int refuse_attach(void *unused, int action, const char *a, const char *b, const char *c,
                         const char *d)
{
    (void)unused, (void)a, (void)b, (void)c, (void)d;
    return action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
}

bool kerf_db_read_sql(kerf_db *db, const char *sql, kerf_row_visitor *visit, void *context,
                      kerf_error *error)
{
    sqlite3_stmt *statement;
    sqlite3_stmt *second = NULL;
    const char *rest;
    sqlite3_set_authorizer(db->sqlite, refuse_attach, NULL);
    if (sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, &rest) != SQLITE_OK)
        return kerf_fail(error,
                         "%s; queries only read, from the views findings, runs and kernel_stats",
                         sqlite3_errmsg(db->sqlite));
    const bool alone =
        sqlite3_prepare_v2(db->sqlite, rest, -1, &second, NULL) == SQLITE_OK && !second;
    sqlite3_finalize(second);
    if (!statement || !alone || !sqlite3_stmt_readonly(statement)) {
        sqlite3_finalize(statement);
        return kerf_fail(error, "give one statement that only reads, such as: SELECT * FROM runs");
    }
    visit(context, &(kerf_row){statement});
    return visit_rows(db, statement, visit, context, error);
}

bool kerf_row_has_values(const kerf_row *row)
{
    return sqlite3_data_count(row->statement) > 0;
}

int kerf_row_size(const kerf_row *row)
{
    return sqlite3_column_count(row->statement);
}

const char *kerf_row_name(const kerf_row *row, int column)
{
    return sqlite3_column_name(row->statement, column);
}

kerf_cell_type kerf_row_type(const kerf_row *row, int column)
{
    const int type = sqlite3_column_type(row->statement, column);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        return KERF_CELL_NUMBER;
    return type == SQLITE_NULL ? KERF_CELL_NULL : KERF_CELL_TEXT;
}

const char *kerf_row_cell(const kerf_row *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row->statement, column);
    return text ? (const char *)text : "";
}

static int column_named(const kerf_row *row, const char *name)
{
    int column = 0;
    while (column < kerf_row_size(row) && !kerf_same(kerf_row_name(row, column), name))
        column++;
    return column; /* SQLite reads one that is out of range as NULL */
}

const char *kerf_row_text(const kerf_row *row, const char *name)
{
    return kerf_row_cell(row, column_named(row, name));
}

int64_t kerf_row_int(const kerf_row *row, const char *name)
{
    return sqlite3_column_int64(row->statement, column_named(row, name));
}
