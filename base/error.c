#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void kerf_error_set(kerf_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
}

void kerf_error_prefix(kerf_error *error, const char *format, ...)
{
    const kerf_error cause = *error;
    kerf_error context;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.text, sizeof context.text, format, arguments);
    va_end(arguments);
    kerf_error_set(error, "%s: %s", context.text, cause.text);
}

static void *or_stop(void *block)
{
    if (!block) {
        fputs("kerf: out of memory\n", stderr);
        _exit(3);
    }
    return block;
}

void *kerf_new(size_t count, size_t size)
{
    return or_stop(calloc(count ? count : 1, size));
}

void *kerf_resize(void *block, size_t count, size_t size)
{
    return or_stop(reallocarray(block, count ? count : 1, size));
}

char *kerf_strdup(const char *text)
{
    /* A sanitizer's strdup would not go through the worker's malloc. */
    const size_t size = strlen(text) + 1;
    return memcpy(kerf_new(size, 1), text, size);
}

void *kerf_grow(void *array, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if ((count & (count - 1)) == 0)
        array = kerf_resize(array, count ? 2 * count : 1, size);
    memset((char *)array + count * size, 0, size);
    return array;
}
