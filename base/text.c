#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reserve(kerf_text *text, size_t more)
{
    if (text->data && text->size + more < text->capacity)
        return;
    text->capacity = 2 * (text->size + more) + 64;
    text->data = kerf_resize(text->data, text->capacity, 1);
}

void kerf_text_add(kerf_text *text, const void *bytes, size_t size)
{
    reserve(text, size);
    if (size > 0)
        memcpy(text->data + text->size, bytes, size);
    text->size += size;
    text->data[text->size] = '\0';
}

__attribute__((format(printf, 2, 0))) static void add_formatted(kerf_text *text, const char *format,
                                                                va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const int needed = vsnprintf(NULL, 0, format, again);
    va_end(again);
    const size_t size = needed > 0 ? (size_t)needed : 0;
    reserve(text, size);
    vsnprintf(text->data + text->size, size + 1, format, arguments);
    text->size += size;
}

void kerf_text_printf(kerf_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(text, format, arguments);
    va_end(arguments);
}

void kerf_text_item(kerf_text *text, const char *separator, const char *format, ...)
{
    if (text->size > 0)
        kerf_text_add(text, separator, strlen(separator));
    va_list arguments;
    va_start(arguments, format);
    add_formatted(text, format, arguments);
    va_end(arguments);
}

char *kerf_format_string(const char *format, ...)
{
    kerf_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    add_formatted(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

const char *kerf_text_string(const kerf_text *text)
{
    return text->data ? text->data : "";
}

void kerf_text_clear(kerf_text *text)
{
    text->size = 0;
    if (text->data)
        text->data[0] = '\0';
}

void kerf_text_free(kerf_text *text)
{
    free(text->data);
    *text = (kerf_text){0};
}

/* These two are plain loops because ASan intercepts libc's, at a cost that shows in every case. */
void kerf_copy_string(char *to, size_t capacity, const char *from)
{
    size_t size = 0;
    for (; from && from[size] && size + 1 < capacity; size++)
        to[size] = from[size];
    to[size] = '\0';
}

int kerf_index_of(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (kerf_same(names[i], name))
            return i;
    return -1;
}

char *kerf_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t size = strlen(text); size > 0 && isspace((unsigned char)text[size - 1]); size--)
        text[size - 1] = '\0';
    return text;
}

char *kerf_next_line(char **rest)
{
    char *line = *rest;
    char *end = line + strcspn(line, "\r\n");
    *rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    *end = '\0';
    return line;
}

bool kerf_parse_int(const char *text, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return errno == 0 && end != text && *end == '\0' && !isspace((unsigned char)text[0]);
}

bool kerf_text_add_hex(kerf_text *bytes, const char *digits)
{
    for (; isxdigit((unsigned char)digits[0]) && isxdigit((unsigned char)digits[1]); digits += 2)
        kerf_text_add(bytes,
                      &(uint8_t){(uint8_t)strtoul((char[]){digits[0], digits[1], 0}, NULL, 16)}, 1);
    return !*digits;
}
