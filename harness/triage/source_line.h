/* Where in the source an instruction comes from, in a form that outlasts a rebuild. Plain data. */
#ifndef KERF_TRIAGE_SOURCE_LINE_H
#define KERF_TRIAGE_SOURCE_LINE_H

#include <stdbool.h>
#include <stdint.h>

/* Hashes, each 0 if it is unknown. Line numbers shift with every edit, so the line goes by its
 * text. */
typedef struct {
    uint32_t function, text;
} kerf_source_line;

/* Unknown for code without debug information. */
kerf_source_line kerf_source_line_of(uintptr_t site);

/* The text counts only if both have it. */
bool kerf_same_source_line(kerf_source_line a, kerf_source_line b);

#endif
