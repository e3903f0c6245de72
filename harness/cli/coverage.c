#include "harness/cli/report.h"

#include "harness/supervisor/workspace.h"

#include <stdio.h>

void kerf_print_coverage(const kerf_coverage *coverage, const kerf_arguments *place)
{
    kerf_text sentence = {0};
    kerf_coverage_sentence(coverage, &sentence);
    kerf_make_printable(&sentence);
    if (sentence.size > 0)
        printf("%s%s\n", sentence.data, coverage->whole ? "" : " For the rest:");
    if (!coverage->whole)
        kerf_print_hint(place, "coverage", "");
    kerf_text_free(&sentence);
}

static void explain_gaps(kerf_coverage *coverage, kerf_error *error)
{
    kerf_text lines = {0};
    for (char *rest = coverage->stale.data; rest && *rest;)
        kerf_text_item(&lines, "\nkerf: ", "left out: %s", kerf_next_line(&rest));
    if (coverage->file_count == 0 && lines.size == 0)
        kerf_text_printf(&lines,
                         "no target's latest run counted branches; build your code with "
                         "'kerf build', or with clang and the flags of 'kerf build --flags'");
    kerf_make_printable(&lines);
    KERF_SET_STRING(error->text, lines.data);
    kerf_text_free(&lines);
}

static kerf_exit list(kerf_db *db, const kerf_arguments *arguments, bool as_lcov, kerf_error *error)
{
    kerf_coverage coverage = {0};
    kerf_text targets = {0};
    kerf_text out = {0};
    kerf_exit status = KERF_EXIT_BAD_INPUT;
    if (kerf_read_target_globs(db, arguments, &targets, error) &&
        kerf_coverage_load(db, NULL, targets.data, &coverage, error)) {
        (as_lcov ? kerf_coverage_lcov : kerf_coverage_text)(&coverage, &out);
        status = kerf_emit_report(arguments, true, &out, error);
    }
    if (status == KERF_EXIT_CLEAN && (coverage.file_count == 0 || coverage.stale.size > 0)) {
        explain_gaps(&coverage, error);
        status = KERF_EXIT_NOT_DONE;
    }
    kerf_coverage_free(&coverage);
    kerf_text_free(&targets);
    return status;
}

static kerf_exit run(const kerf_arguments *arguments, kerf_error *error)
{
    enum { TEXT, LCOV };
    static const char *const formats[] = {"text", "lcov", NULL};
    int format = TEXT;
    kerf_db *db = kerf_flag_choice(arguments, KERF_FLAG_FORMAT, formats, &format, error)
                      ? kerf_workspace_read(kerf_dir(arguments), error)
                      : NULL;
    const kerf_exit status = db ? list(db, arguments, format == LCOV, error) : KERF_EXIT_BAD_INPUT;
    kerf_db_close(db);
    return status;
}

const kerf_command kerf_coverage_command = {
    .name = "coverage",
    .summary = "list the lines and branches that no case has reached",
    .details =
        "Covers code from 'kerf build', or built with the flags of 'kerf build --flags'. It takes\n"
        "each target's latest build, and all runs of that in the workspace. Here --target is a "
        "glob\n"
        "of the names that reports show. The formats are text and lcov.\n\n"
        "Exits 3 if there is no such code, or some was left out because it has changed since.\n\n"
        "  kerf coverage\n"
        "  kerf coverage --format lcov -o kerf.info\n",
    .flags = KERF_TAKES(FORMAT) | KERF_TAKES(OUTPUT) | KERF_TAKES(DIR) | KERF_TAKES(TARGET),
    .run = run,
};
