/* Any rows, under the names of their columns: aligned, or as CSV. */
#include "reports/reports.h"

#include <stdlib.h>
#include <string.h>

/* Line 0 holds the names. */
static kerf_cell cell_at(const kerf_table *table, size_t line, size_t column)
{
    return line == 0 ? (kerf_cell){KERF_CELL_TEXT, table->names[column]}
                     : table->rows[line - 1].cells[column];
}

void kerf_table_text(const kerf_table *table, kerf_text *out)
{
    size_t columns = 0;
    while (table->names[columns])
        columns++;
    size_t *widths = kerf_new(columns, sizeof *widths);
    for (size_t line = 0; line <= table->count; line++)
        for (size_t i = 0; i < columns; i++)
            if (strlen(cell_at(table, line, i).text) > widths[i])
                widths[i] = strlen(cell_at(table, line, i).text);
    for (size_t line = 0; line <= table->count; line++) {
        for (size_t i = 0; i < columns; i++) {
            const char *text = cell_at(table, line, i).text;
            kerf_as_line(out, text);
            if (i + 1 < columns)
                kerf_text_printf(out, "%*s", (int)(widths[i] - strlen(text) + 2), "");
        }
        kerf_text_printf(out, "\n");
    }
    free(widths);
}

/* A spreadsheet takes some texts for formulas, even in quotes, unless an apostrophe leads. */
static void add_field(kerf_text *out, kerf_cell cell)
{
    const char first = cell.text[strspn(cell.text, " \n")];
    const bool like_formula = cell.type == KERF_CELL_TEXT && first && strchr("=+-@\t\r", first);
    const bool quoted = like_formula || strpbrk(cell.text, ",;\t\"\r\n");
    kerf_text_printf(out, "%s%s", quoted ? "\"" : "", like_formula ? "'" : "");
    for (const char *at = cell.text; *at; at++)
        kerf_text_add(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    kerf_text_printf(out, "%s", quoted ? "\"" : "");
}

void kerf_table_csv(const kerf_table *table, kerf_text *out)
{
    for (size_t line = 0; line <= table->count; line++) {
        for (size_t i = 0; table->names[i]; i++) {
            add_field(out, cell_at(table, line, i));
            kerf_text_printf(out, table->names[i + 1] ? "," : "\n");
        }
    }
}
