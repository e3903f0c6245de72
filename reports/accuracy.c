/* What `kerf accuracy` measured, as plain text. */
#include "reports/reports.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_count(const kerf_row *row, const char *column, const char *one, const char *many,
                      kerf_text *out)
{
    const int64_t count = kerf_row_int(row, column);
    if (count > 0)
        kerf_text_printf(out, "    %s %s\n", kerf_group_digits(count).text,
                         count == 1 ? one : many);
}

static void add_extent(const kerf_row *row, kerf_text *out)
{
    const bool whole = kerf_row_int(row, "tried") >= kerf_row_int(row, "inputs");
    const bool exhaustive = kerf_row_int(row, "exhaustive");
    kerf_expand(out, kerf_as_line, !whole ? "only {share} of " : exhaustive ? "all " : "", row);
    kerf_expand(out, kerf_as_line,
                exhaustive ? "{#inputs} inputs" : "{#inputs} chosen inputs; f64 is not exhaustive",
                row);
    kerf_expand(out, kerf_as_line, *kerf_row_text(row, "params") ? ", with {params}\n" : "\n", row);
}

/* Rounded up, so that the figure can stand as a contract. */
static void add_worst(const kerf_row *row, kerf_text *out)
{
    const double worst = kerf_row_real(row, "worst");
    const double scale = worst < 1000 ? 1000 : 1;
    if (worst == 0) {
        kerf_text_printf(out, "    worst error 0\n");
        return;
    }
    if (isinf(worst))
        kerf_text_printf(out, "    worst error without bound");
    else
        kerf_text_printf(out, "    worst error %.10g%s", ceil(worst * scale) / scale,
                         !kerf_row_int(row, "in_ulps") ? ""
                         : worst == 1                  ? " ULP"
                                                       : " ULPs");
    kerf_expand(out, kerf_as_line, " at {input}: got {got}, expected {expected}\n", row);
}

static void add_result(const kerf_row *row, kerf_text *out)
{
    add_extent(row, out);
    if (kerf_row_int(row, "tried") > 0)
        add_worst(row, out);
    add_count(row, "wrong", "result is outside the contract", "results are outside the contract",
              out);
    add_count(row, "faults", "call faulted", "calls faulted", out);
    add_count(row, "declined", "call was declined", "calls were declined", out);
}

static bool is_same_kernel(const kerf_row *a, const kerf_row *b)
{
    return kerf_row_is(a, "target", kerf_row_text(b, "target")) &&
           kerf_row_is(a, "kernel", kerf_row_text(b, "kernel"));
}

/* Instruction sets on which a kernel has the same result share its lines. */
void kerf_report_accuracy(const kerf_report *report, kerf_text *out)
{
    const bool several_lanes = strchr(kerf_table_first(&report->run, "lane"), ',');
    const kerf_row *rows = report->accuracy.rows;
    const size_t count = report->accuracy.count;
    kerf_text *results = kerf_new(count, sizeof *results);
    for (size_t i = 0; i < count; i++)
        add_result(&rows[i], &results[i]);
    if (count > 0)
        kerf_text_printf(out, "\nAccuracy\n");
    for (size_t i = 0; i < count; i++) {
        if (!results[i].data)
            continue;
        kerf_text result = results[i];
        for (size_t same = i; same < count && is_same_kernel(&rows[i], &rows[same]); same++) {
            if (!kerf_same(result.data, kerf_text_string(&results[same])))
                continue;
            kerf_expand(out, kerf_as_line, same == i ? "  {target}  {kernel}  on {isa}" : ", {isa}",
                        &rows[same]);
            kerf_expand(out, kerf_as_line, several_lanes ? " ({lane})" : "", &rows[same]);
            if (same > i)
                kerf_text_free(&results[same]);
        }
        kerf_text_printf(out, ": %s", result.data);
        kerf_text_free(&result);
    }
    free(results);
}
