/* A growing buffer of text or bytes, and small helpers for strings. A zeroed kerf_text is empty;
 * its owner calls kerf_text_free. */
#ifndef KERF_BASE_TEXT_H
#define KERF_BASE_TEXT_H

#include "base/error.h"

#include <stdint.h>

typedef struct {
    char *data; /* NULL, or followed by a zero byte */
    size_t size, capacity;
} kerf_text;

void kerf_text_add(kerf_text *text, const void *bytes, size_t size);
void kerf_text_printf(kerf_text *text, const char *format, ...) KERF_PRINTF(2);
/* As kerf_text_printf, after `separator` unless the text is empty. */
void kerf_text_item(kerf_text *text, const char *separator, const char *format, ...) KERF_PRINTF(3);
const char *kerf_text_string(const kerf_text *text);
void kerf_text_clear(kerf_text *text);
void kerf_text_free(kerf_text *text);

/* A new string, which the caller frees. */
char *kerf_format_string(const char *format, ...) KERF_PRINTF(1);

/* Copies into an array, cutting what does not fit. NULL counts as empty. */
#define KERF_SET_STRING(array, text) kerf_copy_string(array, sizeof(array), text)
void kerf_copy_string(char *to, size_t capacity, const char *from);

static inline bool kerf_same(const char *a, const char *b)
{
    while (*a && *a == *b) {
        a++;
        b++;
    }
    return *a == *b;
}

/* The index of `name` in a list that ends with NULL, or -1. */
int kerf_index_of(const char *const *names, const char *name);

/* Cuts the white space off both ends, in place. */
char *kerf_trim(char *text);

/* As strsep, for lines that end with LF, CRLF or CR. `*rest` must not be NULL. */
char *kerf_next_line(char **rest);

/* Adds the bytes that pairs of hexadecimal digits stand for. False if there is anything else. */
bool kerf_text_add_hex(kerf_text *bytes, const char *digits);

/* A whole string as a decimal integer. */
bool kerf_parse_int(const char *text, int64_t *value);

#endif
