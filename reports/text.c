#include "reports/reports.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

kerf_grouped kerf_group_digits(int64_t count)
{
    char digits[24];
    kerf_grouped grouped = {""};
    const int size = snprintf(digits, sizeof digits, "%" PRId64, count);
    for (int from = 0, to = 0; from < size; from++) {
        if (from > 0 && (size - from) % 3 == 0)
            grouped.text[to++] = ',';
        grouped.text[to++] = digits[from];
    }
    return grouped;
}

static void add_heading(const kerf_row *row, kerf_text *out)
{
    kerf_text_printf(out, "%s  %s  %s  %s  %s  %s", kerf_row_text(row, "id"),
                     kerf_row_text(row, "kind"), kerf_row_text(row, "target"),
                     kerf_row_text(row, "kernel"), kerf_row_text(row, "dtype"),
                     kerf_row_text(row, "state"));
    if (kerf_row_int(row, "accepted"))
        kerf_text_printf(out, ", accepted");
}

static void add_field(kerf_text *out, const char *label, const char *value)
{
    if (*value)
        kerf_text_printf(out, "  %-15s %s\n", label, value);
}

static void add_block(kerf_text *out, const char *label, const char *lines)
{
    if (*lines)
        kerf_text_printf(out, "\n  %s\n", label);
    for (const char *line = lines; *line; line += *line == '\n') {
        const int size = (int)strcspn(line, "\n");
        kerf_text_printf(out, "%s%.*s\n", size ? "    " : "", size, line);
        line += size;
    }
}

void kerf_finding_line(const kerf_row *row, kerf_text *out)
{
    add_heading(row, out);
    kerf_text_printf(out, "  %s\n", kerf_row_text(row, "summary"));
}

void kerf_finding_brief(const kerf_row *row, kerf_text *out)
{
    add_heading(row, out);
    kerf_text_printf(out, "\n  %s\n", kerf_row_text(row, "summary"));
    add_field(out, "smallest case", kerf_row_text(row, "smallest"));
    add_field(out, "needs", kerf_row_text(row, "needs"));
    add_field(out, "accepted", kerf_row_text(row, "accepted_because"));
    const int64_t hits = kerf_row_int(row, "hits");
    kerf_text_printf(out, "  %-15s %s time%s, on %s\n", "seen", kerf_group_digits(hits).text,
                     hits == 1 ? "" : "s", kerf_row_text(row, "isa"));
}

void kerf_finding_full(const kerf_row *row, kerf_text *out)
{
    static const char *const fields[][2] = {{"does not need", "ignores"},
                                            {"expected", "expected"},
                                            {"got", "got"},
                                            {"error bound", "bound"},
                                            {"library", "library_version"},
                                            {"cpu", "cpu"},
                                            {"lane", "lane"},
                                            {"first run", "first_run"},
                                            {"last run", "last_run"}};
    kerf_finding_brief(row, out);
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++)
        add_field(out, fields[i][0], kerf_row_text(row, fields[i][1]));
    add_block(out, "case", kerf_row_text(row, "case_json"));
    add_block(out, "report", kerf_row_text(row, "report"));
}

/* Instruction sets that did not run for one reason share a line. */
typedef struct {
    kerf_text *out;
    kerf_text target, problem, isas;
} setup_lines;

static void flush_not_run(setup_lines *lines)
{
    if (lines->target.size > 0)
        kerf_text_printf(lines->out, "  %-9s not run%s%s%s: %s\n", lines->target.data,
                         lines->isas.size ? " (" : "", kerf_text_string(&lines->isas),
                         lines->isas.size ? ")" : "", kerf_text_string(&lines->problem));
    kerf_text_free(&lines->target);
    kerf_text_free(&lines->problem);
    kerf_text_free(&lines->isas);
}

static void add_setup(void *context, const kerf_row *row)
{
    setup_lines *lines = context;
    const char *target = kerf_row_text(row, "target");
    const char *problem = kerf_row_text(row, "problem");
    const int64_t cases = kerf_row_int(row, "cases");
    if (cases == 0 && !*problem)
        problem = kerf_row_int(row, "rejected") ? "it declined every case" : "no case reached it";
    if (cases > 0 || !kerf_same(kerf_text_string(&lines->target), target) ||
        !kerf_same(kerf_text_string(&lines->problem), problem))
        flush_not_run(lines);
    if (cases == 0) {
        if (lines->target.size == 0) {
            kerf_text_printf(&lines->target, "%s", target);
            kerf_text_printf(&lines->problem, "%s", problem);
        }
        kerf_text_item(&lines->isas, ", ", "%s", kerf_row_text(row, "isa"));
        return;
    }
    kerf_text_printf(lines->out, "  %-9s %-12s %11s cases  %s\n", target, kerf_row_text(row, "isa"),
                     kerf_group_digits(cases).text, kerf_row_text(row, "version"));
    if (*problem)
        kerf_text_printf(lines->out, "  %-9s stopped early: %s\n", "", problem);
    if (*kerf_row_text(row, "idle_kernels"))
        kerf_text_printf(lines->out, "  %-9s not run (%s): no case was judged\n", "",
                         kerf_row_text(row, "idle_kernels"));
}

static bool add_setups(kerf_db *db, const char *run, kerf_text *out, kerf_error *error)
{
    setup_lines lines = {.out = out};
    const bool read = kerf_db_read(db, KERF_SETUPS_OF_RUN, run, add_setup, &lines, error);
    flush_not_run(&lines);
    return read;
}

static void add_finding(void *context, const kerf_row *row)
{
    kerf_text_printf(context, "\n");
    kerf_finding_brief(row, context);
}

bool kerf_report_run(kerf_db *db, const char *run, kerf_text *out, kerf_error *error)
{
    return add_setups(db, run, out, error) &&
           kerf_db_read(db, KERF_FINDINGS_OF_RUN, run, add_finding, out, error);
}

typedef struct {
    kerf_text *out;
    char run[64];
} latest_run;

static void add_run(void *context, const kerf_row *row)
{
    latest_run *latest = context;
    KERF_SET_STRING(latest->run, kerf_row_text(row, "id"));
    kerf_text_printf(latest->out, "run %s  %s\n", latest->run, kerf_row_text(row, "status"));
    kerf_text_printf(latest->out, "  %s cases, engine %s, lane %s, seed %s\n  %s\n\n",
                     kerf_group_digits(kerf_row_int(row, "cases")).text,
                     kerf_row_text(row, "engine"), kerf_row_text(row, "lane"),
                     kerf_row_text(row, "seed"), kerf_row_text(row, "cpu"));
}

bool kerf_report_text(kerf_db *db, kerf_text *out, kerf_error *error)
{
    latest_run latest = {.out = out};
    if (!kerf_db_read(db, KERF_LATEST_RUN, NULL, add_run, &latest, error) ||
        !add_setups(db, latest.run, out, error))
        return false;
    const size_t before = out->size;
    if (!kerf_db_read(db, KERF_ALL_FINDINGS, NULL, add_finding, out, error))
        return false;
    if (out->size == before)
        kerf_text_printf(out, "\nNo findings.\n");
    return true;
}
