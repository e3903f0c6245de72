#include "harness/supervisor/accepted.h"

#include "base/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { ID_DIGITS = KERF_ID_SIZE - 1 };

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

/* Cuts the first word off the line, and skips what parts it from the next. */
static char *take_word(char **line, const char *separators)
{
    char *word = *line;
    char *end = word + strcspn(word, separators);
    *line = end + strspn(end, " \t=:");
    *end = '\0';
    return word;
}

static bool read_id(char *id, kerf_error *error)
{
    for (char *digit = id; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit);
    return (strlen(id) == ID_DIGITS && strspn(id, "0123456789abcdef") == ID_DIGITS) ||
           kerf_fail(error,
                     "'%.40s' is not the %d digits of a finding's id; start a comment with #", id,
                     ID_DIGITS);
}

static bool add_extent(char *line, kerf_accepted *accepted, kerf_error *error)
{
    kerf_accepted_extent *extent = KERF_APPEND(accepted->extents, accepted->extent_count);
    char *id = take_word(&line, " \t");
    const char *digits = take_word(&line, " \t");
    extent->place = kerf_strdup(line);
    if (!read_id(id, error) || !kerf_text_add_hex(&extent->outline, digits) || !*line)
        return kerf_fail(error, "this is not as 'kerf accept' wrote it; remove the line");
    KERF_SET_STRING(extent->id, id);
    return true;
}

static bool add_excuse(char *line, kerf_accepted *accepted, kerf_error *error)
{
    const char *glob = take_word(&line, " \t=");
    if (!*line)
        return kerf_fail(error, "write 'kernel NAME', and then why its lost work is meant");
    *KERF_APPEND(accepted->excuses, accepted->excuse_count) =
        (kerf_excuse){kerf_strdup(glob), kerf_strdup(line)};
    return true;
}

/* A reason may hold a '#', as links do, so a comment is a whole line. */
bool kerf_accepted_add_line(char *line, const char *path, int number, kerf_accepted *accepted,
                            kerf_error *error)
{
    line = kerf_trim(line);
    char *id = take_word(&line, " \t=:");
    const char *reason = line;
    if (strcasecmp(id, KERF_EXTENT_MARK) == 0)
        return add_extent(line, accepted, error);
    if (*id == '#' || (!*id && !*line))
        return true;
    if (strcasecmp(id, "kernel") == 0)
        return add_excuse(line, accepted, error);
    if (!read_id(id, error))
        return false;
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
    bool good = kerf_read_file(path, KERF_MAX_ACCEPTED_FILE, &contents, error) &&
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
    for (size_t i = 0; i < accepted->excuse_count; i++) {
        free(accepted->excuses[i].glob);
        free(accepted->excuses[i].reason);
    }
    for (size_t i = 0; i < accepted->extent_count; i++) {
        free(accepted->extents[i].place);
        kerf_text_free(&accepted->extents[i].outline);
    }
    free(accepted->entries);
    free(accepted->excuses);
    free(accepted->extents);
}
