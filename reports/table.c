/* Query results in aligned columns under their names, one line for each row. */
#include "reports/reports.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char **cells;
    size_t count, columns;
} table;

static void add_cells(void *context, const kerf_row *row)
{
    table *t = context;
    t->columns = (size_t)kerf_row_size(row);
    for (int column = 0; column < kerf_row_size(row); column++) {
        char *cell = kerf_strdup(kerf_row_has_values(row) ? kerf_row_cell(row, column)
                                                          : kerf_row_name(row, column));
        for (char *at = cell; *at; at++)
            if (iscntrl((unsigned char)*at))
                *at = ' ';
        *KERF_APPEND(t->cells, t->count) = cell;
    }
}

bool kerf_sql_table(kerf_db *db, const char *sql, kerf_text *out, kerf_error *error)
{
    table t = {0};
    const bool read = kerf_db_read_sql(db, sql, add_cells, &t, error);
    size_t *widths = kerf_new(t.columns, sizeof *widths);
    for (size_t i = 0; t.columns > 0 && i < t.count; i++)
        if (strlen(t.cells[i]) > widths[i % t.columns])
            widths[i % t.columns] = strlen(t.cells[i]);
    for (size_t i = 0; t.columns > 0 && i < t.count; i++) {
        if ((i + 1) % t.columns == 0)
            kerf_text_printf(out, "%s\n", t.cells[i]);
        else
            kerf_text_printf(out, "%-*s  ", (int)widths[i % t.columns], t.cells[i]);
        free(t.cells[i]);
    }
    free(t.cells);
    free(widths);
    return read;
}
