#include "harness/supervisor/accepted.h"

#include "harness/base/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 1 << 20, ID_DIGITS = KERF_ID_SIZE - 1 };

static char *first_link(const char *reason)
{
    const char *secure = strstr(reason, "https://");
    const char *start = secure ? secure : strstr(reason, "http://");
    if (!start)
        return NULL;
    size_t size = strcspn(start, " \t<>\"");
    while (strchr(".,;:)", start[size - 1]))
        size--;
    return kerf_format_string("%.*s", (int)size, start);
}

/* A reason may hold a '#', as links do, so a comment is a whole line. */
bool kerf_accepted_add_line(char *line, const char *path, int number, kerf_accepted *accepted,
                            kerf_error *error)
{
    line = kerf_trim(line);
    if (!*line || *line == '#')
        return true;
    char *id = line;
    line += strcspn(line, " \t=:");
    const char *reason = line + strspn(line, " \t=:");
    *line = '\0';
    for (char *digit = id; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit);
    if (strlen(id) != ID_DIGITS || strspn(id, "0123456789abcdef") != ID_DIGITS)
        return kerf_fail(error,
                         "'%.40s' is not the %d digits of a finding's id; start a comment with #",
                         id, ID_DIGITS);
    if (!*reason)
        return kerf_fail(error, "say after %s why it is accepted, with a link if it has one", id);
    if (kerf_acceptance_of(accepted, id))
        return kerf_fail(error, "%s is given twice; remove one", id);
    kerf_acceptance *entry = KERF_APPEND(accepted->entries, accepted->count);
    *entry = (kerf_acceptance){"", kerf_strdup(reason), first_link(reason), path, number};
    KERF_SET_STRING(entry->id, id);
    return true;
}

bool kerf_accepted_read(const char *path, kerf_accepted *accepted, kerf_error *error)
{
    kerf_text contents = {0};
    bool good = kerf_read_file(path, MOST_BYTES, &contents, error) &&
                (kerf_normalize_text(&contents, error) || kerf_fail_in(error, "%s", path));
    char *rest = contents.data;
    for (int number = 1; good && rest; number++)
        good = kerf_accepted_add_line(kerf_next_line(&rest), path, number, accepted, error) ||
               kerf_fail_in(error, "%s: line %d", path, number);
    kerf_text_free(&contents);
    return good;
}

const kerf_acceptance *kerf_acceptance_of(const kerf_accepted *accepted, const char *id)
{
    for (size_t i = 0; i < accepted->count; i++)
        if (kerf_same(accepted->entries[i].id, id))
            return &accepted->entries[i];
    return NULL;
}

void kerf_accepted_free(kerf_accepted *accepted)
{
    for (size_t i = 0; i < accepted->count; i++) {
        free(accepted->entries[i].reason);
        free(accepted->entries[i].link);
    }
    free(accepted->entries);
}
