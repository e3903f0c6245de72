#include "reports/location.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Without a slash at its end, so "" stands for "/". */
static char *find_root(void)
{
    char *here = getcwd(NULL, 0);
    char *folder = kerf_strdup(here && here[1] ? here : "");
    for (int size = (int)strlen(folder); size > 0; size--) {
        if (folder[size] && folder[size] != '/')
            continue;
        char *git = kerf_format_string("%.*s/.git", size, folder);
        const bool found = access(git, F_OK) == 0;
        free(git);
        if (found) {
            folder[size] = '\0';
            break;
        }
    }
    free(here);
    return folder;
}

/* NULL if it does not exist, or is not under the root. */
static char *from_root(const char *root, const char *path)
{
    const size_t size = strlen(root);
    char *real = realpath(path, NULL);
    char *relative = real && strncmp(real, root, size) == 0 && real[size] == '/'
                         ? kerf_strdup(real + size + 1)
                         : NULL;
    free(real);
    return relative;
}

kerf_repository kerf_repository_find(const char *database)
{
    kerf_repository repository = {find_root()};
    char *cases =
        kerf_format_string("%.*s../findings", (int)(basename(database) - database), database);
    repository.cases = from_root(repository.root, cases);
    if (!repository.cases)
        repository.cases = kerf_strdup("findings");
    free(cases);
    return repository;
}

void kerf_repository_free(kerf_repository *repository)
{
    free(repository->root);
    free(repository->cases);
}

static int64_t characters_in(const char *line)
{
    int64_t count = 0;
    for (; *line && *line != '\n' && *line != '\r'; line++)
        count += ((unsigned char)*line & 0xc0) != 0x80;
    return count;
}

/* Whether the file has that line. It may have changed since the stack was taken. */
static bool measure(const char *path, kerf_source_line *line)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char *text = NULL;
    size_t capacity = 0;
    int64_t number = 0;
    while (number < line->number && getline(&text, &capacity, file) > 0)
        number++;
    const bool found = number > 0 && number == line->number;
    line->characters = found ? characters_in(text) : 0;
    free(text);
    fclose(file);
    return found;
}

static bool cut_number(char *text, int64_t *number)
{
    char *colon = strrchr(text, ':');
    int64_t value;
    if (!colon || !kerf_parse_int(colon + 1, &value))
        return false;
    *colon = '\0';
    *number = value;
    return true;
}

/* A frame reads "#0 in FUNCTION PATH:LINE:COLUMN", perhaps without the column. Both the function
 * and the path may hold spaces, so each word is tried as the start of the path. */
static bool locate_frame(const char *root, char *frame, kerf_source_line *line)
{
    if (frame[0] != '#' || !cut_number(frame, &line->number))
        return false;
    cut_number(frame, &line->number);
    for (const char *path = frame; (path = strchr(path, ' '));) {
        path++;
        line->path = from_root(root, path);
        if (line->path && measure(path, line))
            return true;
        free(line->path);
    }
    return false;
}

kerf_source_line kerf_locate_finding(const kerf_repository *repository, const kerf_row *finding)
{
    kerf_source_line line = {0};
    char *report = kerf_strdup(kerf_row_text(finding, "report"));
    bool found = false;
    for (char *rest = report; rest && !found;)
        found = locate_frame(repository->root, kerf_trim(kerf_next_line(&rest)), &line);
    free(report);
    if (found)
        return line;
    return (kerf_source_line){
        kerf_format_string("%s/%s.json", repository->cases, kerf_row_text(finding, "id")), 1,
        characters_in(kerf_row_text(finding, "case_json"))};
}
