/* The rows that a query gave, in memory. A table owns them until kerf_table_free. */
#ifndef KERF_DB_TABLE_H
#define KERF_DB_TABLE_H

#include "base/error.h"

#include <stdint.h>

typedef enum { KERF_CELL_NULL, KERF_CELL_NUMBER, KERF_CELL_TEXT } kerf_cell_type;

typedef struct {
    kerf_cell_type type;
    const char *text; /* "" for NULL */
} kerf_cell;

typedef struct kerf_row {
    const char *const *names; /* of the columns, ending with NULL */
    kerf_cell *cells;         /* one block with their texts */
} kerf_row;

typedef struct {
    char **names;
    kerf_row *rows;
    size_t count;
} kerf_table;

#define KERF_EACH_ROW(row, table)                                                             \
    for (const kerf_row *(row) = (table).rows; (row) && (row) < (table).rows + (table).count; \
         (row)++)

/* A column that is not there reads as NULL. */
const char *kerf_row_text(const kerf_row *row, const char *name);
int64_t kerf_row_int(const kerf_row *row, const char *name);
double kerf_row_real(const kerf_row *row, const char *name);
bool kerf_row_is(const kerf_row *row, const char *name, const char *text);

/* That column of the first row, or "" if there is none. */
const char *kerf_table_first(const kerf_table *table, const char *name);

void kerf_table_free(kerf_table *table);

#endif
