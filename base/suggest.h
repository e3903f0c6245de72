/* Errors for a name that is not known, with the nearest one that is. The names that are offered
 * must outlive the suggestion. */
#ifndef KERF_BASE_SUGGEST_H
#define KERF_BASE_SUGGEST_H

#include "base/error.h"

typedef struct {
    const char *typed;
    const char *nearest;
    size_t distance;
} kerf_suggestion;

void kerf_suggest(kerf_suggestion *suggestion, const char *candidate);

/* "unknown WHAT 'typed'; did you mean 'nearest'?" */
void kerf_error_unknown(kerf_error *error, const char *what, const kerf_suggestion *suggestion);
#define kerf_fail_unknown(...) (kerf_error_unknown(__VA_ARGS__), false)

/* Finds `typed` in a list that ends with NULL. If it is not there, the error lists them all. */
bool kerf_choose(const char *what, const char *const *names, const char *typed, int *index,
                 kerf_error *error);

#endif
