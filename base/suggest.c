#include "base/suggest.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = 64 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring letter case. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, LONGEST);
    const size_t columns = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            cost[i][j] =
                smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void kerf_suggest(kerf_suggestion *suggestion, const char *candidate)
{
    /* A name that holds what was typed beats one that is merely short. */
    const bool contains = strlen(suggestion->typed) > 2 && strstr(candidate, suggestion->typed);
    const size_t distance = edit_distance(suggestion->typed, candidate) * (contains ? 1 : 4);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}

void kerf_error_unknown(kerf_error *error, const char *what, const kerf_suggestion *suggestion)
{
    if (suggestion->nearest)
        kerf_error_set(error, "unknown %s '%.200s'; did you mean '%s'?", what, suggestion->typed,
                       suggestion->nearest);
    else
        kerf_error_set(error, "unknown %s '%.200s'", what, suggestion->typed);
}

bool kerf_choose(const char *what, const char *const *names, const char *typed, int *index,
                 kerf_error *error)
{
    *index = kerf_index_of(names, typed);
    if (*index >= 0)
        return true;
    kerf_suggestion suggestion = {.typed = typed};
    kerf_text all = {0};
    for (const char *const *name = names; *name; name++) {
        kerf_suggest(&suggestion, *name);
        kerf_text_item(&all, ", ", "%s", *name);
    }
    kerf_error unknown;
    kerf_error_unknown(&unknown, what, &suggestion);
    kerf_error_set(error, "%s (one of: %s)", unknown.text, kerf_text_string(&all));
    kerf_text_free(&all);
    return false;
}
