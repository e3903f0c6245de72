#include "harness/cli/command.h"

#include "harness/supervisor/workspace.h"
#include "reports/reports.h"

static kerf_exit query(const kerf_arguments *arguments, kerf_error *error)
{
    enum { TEXT, TABLE, CSV, JSON };
    static const char *const formats[] = {"text", "table", "csv", "json", NULL};
    int format = arguments->flags[KERF_FLAG_JSON] ? JSON : TEXT;
    kerf_table rows = {0};
    kerf_text out = {0};
    kerf_db *db = kerf_flag_choice(arguments, KERF_FLAG_FORMAT, formats, &format, error)
                      ? kerf_workspace_read(kerf_dir(arguments), error)
                      : NULL;
    const bool good = db && kerf_db_sql_table(db, arguments->operand, &rows, error);
    if (good)
        (format == JSON  ? kerf_table_json
         : format == CSV ? kerf_table_csv
                         : kerf_table_text)(&rows, &out);
    kerf_table_free(&rows);
    kerf_db_close(db);
    return kerf_emit_report(arguments, good, &out, error);
}

const kerf_command kerf_query_command = {
    .name = "query",
    .operand = "SQL",
    .summary = "read the workspace's database with SQL",
    .details =
        "Runs one statement that only reads. The views are findings, runs, kernel_stats, "
        "libraries,\n"
        "history, findings_by_run, accuracy and error_curves. The formats are text (or table),\n"
        "csv and json.\n\n"
        "  kerf query \"SELECT id, kernel, hits FROM findings WHERE kind = 'overread'\"\n"
        "  kerf query --format csv \"SELECT * FROM kernel_stats\" -o kernels.csv\n",
    .flags = KERF_READING_FLAGS,
    .run = query,
};
