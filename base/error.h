/* The one error convention: a function that can fail returns false (or NULL) and leaves a message
 * for the user in the caller's kerf_error. */
#ifndef KERF_BASE_ERROR_H
#define KERF_BASE_ERROR_H

#include <stdbool.h>
#include <stddef.h>

#define KERF_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef struct {
    char text[1024];
} kerf_error;

void kerf_error_set(kerf_error *error, const char *format, ...) KERF_PRINTF(2);

/* Puts context, such as a file name, and ": " before the message. */
void kerf_error_prefix(kerf_error *error, const char *format, ...) KERF_PRINTF(2);

/* Both are false, so that `return kerf_fail(...)` reads well. */
#define kerf_fail(...) (kerf_error_set(__VA_ARGS__), false)
#define kerf_fail_in(...) (kerf_error_prefix(__VA_ARGS__), false)

/* Running out of memory is the exception: these end the process with exit code 3. */
void *kerf_new(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *kerf_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *kerf_strdup(const char *text) __attribute__((returns_nonnull));

/* Adds a zeroed element to a heap array, and gives its address. */
#define KERF_APPEND(array, count) \
    ((array) = kerf_grow((array), (count), sizeof *(array)), &(array)[(count)++])
void *kerf_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

#endif
