/* The table of KernelBench pairs: for each solution, how it did on each kind of case. */
#include "reports/reports.h"

#include <stdlib.h>
#include <string.h>

/* The length of the folder, with its slash, that holds all solutions. */
static size_t shared_folder(const kerf_table *pairs)
{
    const char *first = kerf_table_first(pairs, "solution");
    size_t size = strlen(first);
    KERF_EACH_ROW (row, *pairs)
        while (size > 0 && (first[size - 1] != '/' ||
                            strncmp(first, kerf_row_text(row, "solution"), size) != 0))
            size--;
    return size;
}

void kerf_report_pairs(const kerf_report *report, kerf_text *out)
{
    static char *names[] = {"solution",     "verdict",    "own",    "other_values", "other_layouts",
                            "other_shapes", "other_init", "judged", "finding",      NULL};
    const size_t columns = sizeof names / sizeof names[0] - 1;
    const kerf_table *pairs = &report->pairs;
    if (pairs->count == 0)
        return;
    const size_t folder = shared_folder(pairs);
    kerf_cell *cells = kerf_new(pairs->count * columns, sizeof *cells);
    kerf_table shown = {
        .names = names, .rows = kerf_new(pairs->count, sizeof(kerf_row)), .count = pairs->count};
    for (size_t line = 0; line < pairs->count; line++) {
        shown.rows[line] = (kerf_row){(const char *const *)names, cells + line * columns};
        for (size_t i = 0; i < columns; i++) {
            const char *text = kerf_row_text(&pairs->rows[line], names[i]) + (i == 0 ? folder : 0);
            cells[line * columns + i] = (kerf_cell){KERF_CELL_TEXT, *text ? text : "-"};
        }
    }
    kerf_text_printf(out, "\n");
    kerf_table_text(&shown, out);
    kerf_text_printf(out, "Cases of `own` are like the problem's. Each other kind differs from "
                          "those in one way.\n");
    free(shown.rows);
    free(cells);
}
