#include "harness/supervisor/accepted.h"

#include "harness/base/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 1 << 20, ID_DIGITS = KERF_ID_SIZE - 1 };

/* A reason may hold a '#', as links do, so a comment is a whole line. */
static bool read_line(char *line, int number, kerf_accepted *accepted, kerf_error *error)
{
    line = kerf_trim(line);
    if (!*line || *line == '#')
        return true;
    char *id = strsep(&line, " \t");
    for (char *digit = id; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit);
    if (strlen(id) != ID_DIGITS || strspn(id, "0123456789abcdef") != ID_DIGITS)
        return kerf_fail(error,
                         "'%.40s' is not the %d digits of a finding's id; start a comment with #",
                         id, ID_DIGITS);
    if (!line)
        return kerf_fail(error, "say after %s why it is accepted", id);
    if (kerf_is_accepted(accepted, id))
        return kerf_fail(error, "%s is given twice; remove one", id);
    *KERF_APPEND(accepted->entries, accepted->count) =
        (kerf_acceptance){id, kerf_trim(line), number};
    return true;
}

bool kerf_accepted_read(const char *path, kerf_accepted *accepted, kerf_error *error)
{
    *accepted = (kerf_accepted){.path = path};
    if (!kerf_read_file(path, MOST_BYTES, &accepted->contents, error))
        return false;
    if (!kerf_normalize_text(&accepted->contents, error))
        return kerf_fail_in(error, "%s", path);
    char *rest = accepted->contents.data;
    for (int number = 1; rest; number++)
        if (!read_line(kerf_next_line(&rest), number, accepted, error))
            return kerf_fail_in(error, "%s: line %d", path, number);
    return true;
}

bool kerf_is_accepted(const kerf_accepted *accepted, const char *id)
{
    for (size_t i = 0; i < accepted->count; i++)
        if (kerf_same(accepted->entries[i].id, id))
            return true;
    return false;
}

void kerf_accepted_free(kerf_accepted *accepted)
{
    free(accepted->entries);
    kerf_text_free(&accepted->contents);
}
