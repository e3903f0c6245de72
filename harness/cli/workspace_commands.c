/* The commands that only read a workspace: show, report and query. */
#include "harness/cli/command.h"

#include "harness/supervisor/workspace.h"
#include "reports/reports.h"

enum { TEXT, JSON };

static bool read_format(const kerf_arguments *arguments, int *format, kerf_error *error)
{
    static const char *const formats[] = {"text", "json", NULL};
    *format = arguments->flags[KERF_FLAG_JSON] ? JSON : TEXT;
    return kerf_flag_choice(arguments, KERF_FLAG_FORMAT, formats, format, error);
}

typedef bool reader(kerf_db *db, const kerf_arguments *arguments, int format, kerf_text *out,
                    kerf_error *error);

static kerf_exit read_workspace(const kerf_arguments *arguments, reader *read, kerf_error *error)
{
    int format;
    kerf_text out = {0};
    kerf_db *db = read_format(arguments, &format, error)
                      ? kerf_workspace_read(kerf_dir(arguments), error)
                      : NULL;
    const bool good = db && read(db, arguments, format, &out, error);
    kerf_db_close(db);
    if (good)
        return kerf_emit(arguments, &out, error);
    kerf_text_free(&out);
    return KERF_EXIT_BAD_INPUT;
}

static void add_finding(void *out, const kerf_row *row)
{
    kerf_finding_full(row, out);
}

static void add_finding_json(void *out, const kerf_row *row)
{
    kerf_row_json(row, out);
}

static bool read_finding(kerf_db *db, const kerf_arguments *arguments, int format, kerf_text *out,
                         kerf_error *error)
{
    return kerf_with_finding(db, arguments->operand,
                             format == JSON ? add_finding_json : add_finding, out, error);
}

static bool read_report(kerf_db *db, const kerf_arguments *arguments, int format, kerf_text *out,
                        kerf_error *error)
{
    (void)arguments;
    return (format == JSON ? kerf_report_json : kerf_report_text)(db, out, error);
}

static bool read_query(kerf_db *db, const kerf_arguments *arguments, int format, kerf_text *out,
                       kerf_error *error)
{
    return (format == JSON ? kerf_sql_json : kerf_sql_table)(db, arguments->operand, out, error);
}

static kerf_exit show(const kerf_arguments *arguments, kerf_error *error)
{
    return read_workspace(arguments, read_finding, error);
}

static kerf_exit report(const kerf_arguments *arguments, kerf_error *error)
{
    return read_workspace(arguments, read_report, error);
}

static kerf_exit query(const kerf_arguments *arguments, kerf_error *error)
{
    return read_workspace(arguments, read_query, error);
}

#define READING_FLAGS (KERF_TAKES(FORMAT) | KERF_TAKES(JSON) | KERF_TAKES(OUTPUT) | KERF_TAKES(DIR))

const kerf_command kerf_show_command = {
    .name = "show",
    .operand = "ID",
    .summary = "what went wrong in a finding, and what triggers it",
    .details = "Prints a finding: its smallest case, what it needs and what it does not, what was\n"
               "expected and what came, and the stack. The first few digits of an id will do.\n",
    .flags = READING_FLAGS,
    .run = show,
};

const kerf_command kerf_report_command = {
    .name = "report",
    .summary = "the latest run, and every finding in the workspace",
    .details = "Prints what the latest run covered and what it could not, then every finding.\n\n"
               "  kerf report --format json -o report.json\n",
    .flags = READING_FLAGS,
    .run = report,
};

const kerf_command kerf_query_command = {
    .name = "query",
    .operand = "SQL",
    .summary = "read the workspace's database with SQL",
    .details =
        "Runs one statement that only reads. The views are findings, runs and kernel_stats.\n\n"
        "  kerf query \"SELECT id, kernel, hits FROM findings WHERE kind = 'overread'\"\n",
    .flags = READING_FLAGS,
    .run = query,
};
