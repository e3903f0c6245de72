#include "db/connection.h"

#include <stdarg.h>

#define NOW "strftime('%Y-%m-%dT%H:%M:%fZ')"

/* `types` has a letter for each parameter: s for a string or NULL, i for an int64_t. */
static void execute(kerf_db *db, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = NULL;
    if (db->failed)
        return;
    sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, NULL);
    va_list values;
    va_start(values, types);
    for (int i = 0; statement && types[i]; i++) {
        if (types[i] == 's')
            sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, NULL);
        else
            sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
    }
    va_end(values);
    if (!statement || sqlite3_step(statement) != SQLITE_DONE)
        db->failed = !kerf_db_fail(db, &db->failure);
    sqlite3_finalize(statement);
}

void kerf_db_begin(kerf_db *db)
{
    db->failed = false;
    execute(db, "BEGIN IMMEDIATE", "");
}

bool kerf_db_commit(kerf_db *db, kerf_error *error)
{
    execute(db, "COMMIT", "");
    if (!db->failed)
        return true;
    sqlite3_exec(db->sqlite, "ROLLBACK", NULL, NULL, NULL);
    *error = db->failure;
    return false;
}

void kerf_db_start_run(kerf_db *db, const kerf_run_record *run)
{
    execute(db, "INSERT INTO run_log VALUES (?, " NOW ", NULL, 'running', ?, ?, ?, ?, ?, ?, ?)",
            "ssisssss", run->id, run->revision, run->seed, run->engine, run->lane, run->machine,
            run->cpu, run->kerf_version);
}

void kerf_db_end_run(kerf_db *db, const char *run, const char *status)
{
    execute(db,
            "UPDATE run_log SET finished = " NOW ", status = ? WHERE id = ? AND finished IS NULL",
            "ss", status, run);
}

void kerf_db_put_setup(kerf_db *db, const kerf_setup_record *setup)
{
    execute(db,
            "INSERT INTO setups VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET problem = excluded.problem",
            "ssssssssss", setup->id, setup->run, setup->target, setup->isa, setup->lane,
            setup->plugin, setup->library, setup->contract, setup->version, setup->problem);
}

void kerf_db_accept(kerf_db *db, const char *finding, const char *run, const char *reason)
{
    execute(db, "INSERT INTO acceptances VALUES (?, ?, ?)", "sss", finding, run, reason);
}

void kerf_db_add_work(kerf_db *db, const kerf_work_record *work)
{
    execute(db,
            "INSERT INTO kernel_work VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "cases = cases + excluded.cases, rejected = rejected + excluded.rejected, "
            "skipped = skipped + excluded.skipped, trivial = trivial + excluded.trivial, "
            "elements = elements + excluded.elements",
            "ssssiiiii", work->setup, work->kernel, work->op, work->dtype, work->cases,
            work->rejected, work->skipped, work->trivial, work->elements);
}

void kerf_db_put_finding(kerf_db *db, const kerf_finding_record *f)
{
    /* Ties go by the text, so that the order in which workers report does not matter. */
    execute(
        db,
        "INSERT INTO finding_cases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET "
        "(setup, summary, smallest, needs, ignores, expected, got, bound, report, elements, "
        " case_json) = (?2, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18) "
        "WHERE (?17, ?18, ?9, ?11) < (elements, case_json, summary, needs)",
        "ssssssssssssssssis", f->id, f->setup, f->kernel, f->op, f->dtype, f->kind, f->subject,
        f->side, f->summary, f->smallest, f->needs, f->ignores, f->expected, f->got, f->bound,
        f->report, f->elements, f->case_json);
}

void kerf_db_observe(kerf_db *db, const char *finding, const char *setup, const char *outcome,
                     int64_t hits)
{
    execute(db,
            "INSERT INTO observations SELECT ?1, s.run, r.machine, s.id, ?3, ?4 "
            "FROM setups s JOIN run_log r ON r.id = s.run WHERE s.id = ?2 AND (?3 != 'passed' OR "
            "EXISTS (SELECT 1 FROM observations o JOIN setups seen ON seen.id = o.setup "
            "        WHERE o.finding = ?1 AND o.outcome != 'passed' "
            "          AND (seen.target, seen.isa, seen.lane) = (s.target, s.isa, s.lane)))",
            "sssi", finding, setup, outcome, hits);
}
