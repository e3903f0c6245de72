/* Putting a row's values into text, so that they stay text in that format. */
#ifndef KERF_REPORTS_EXPAND_H
#define KERF_REPORTS_EXPAND_H

#include "base/printable.h"
#include "db/table.h"

/* Each adds the value. The first two keep it on one line. */
typedef void kerf_escaper(kerf_text *out, const char *value);
kerf_escaper kerf_as_line, kerf_as_markdown, kerf_as_xml;

/* Adds the template, with each {column} replaced. {#column} groups digits, {%column} is a
 * percentage, {~column} shortens a revision, and {?column} is a comma unless that is empty. */
void kerf_expand(kerf_text *out, kerf_escaper *escape, const char *template, const kerf_row *row);

/* 1234567 as "1,234,567". */
typedef struct {
    char text[32];
} kerf_grouped;
kerf_grouped kerf_group_digits(int64_t count);

#endif
