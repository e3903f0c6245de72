#include "db/table.h"

#include "base/files.h"

#include <stdlib.h>

const char *kerf_row_text(const kerf_row *row, const char *name)
{
    const int column = kerf_index_of(row->names, name);
    return column < 0 ? "" : row->cells[column].text;
}

int64_t kerf_row_int(const kerf_row *row, const char *name)
{
    return strtoll(kerf_row_text(row, name), NULL, 10);
}

double kerf_row_real(const kerf_row *row, const char *name)
{
    return strtod(kerf_row_text(row, name), NULL);
}

bool kerf_row_is(const kerf_row *row, const char *name, const char *text)
{
    return kerf_same(kerf_row_text(row, name), text);
}

const char *kerf_table_first(const kerf_table *table, const char *name)
{
    return table->count > 0 ? kerf_row_text(table->rows, name) : "";
}

void kerf_table_free(kerf_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->rows[i].cells);
    free(table->rows);
    if (table->names)
        kerf_free_names(table->names);
    *table = (kerf_table){0};
}
