#include "harness/supervisor/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What follows the folder in the path, from its slash on, or NULL if the path is not within it. */
static const char *within(const char *folder, const char *path)
{
    const size_t size = strlen(folder);
    return size > 1 && strncmp(path, folder, size) == 0 && (path[size] == '/' || !path[size])
               ? path + size
               : NULL;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && kerf_same(text + strlen(text) - strlen(end), end);
}

char *kerf_relocate(const kerf_row *setup, const char *column, const char *dir)
{
    const char *path = kerf_row_text(setup, column);
    const char *file = within(kerf_row_text(setup, "folder"), path);
    const char *workspace =
        within(kerf_row_text(setup, "folder"), kerf_row_text(setup, "workspace"));
    char *now = realpath(dir, NULL);
    char *here = getcwd(NULL, 0);
    char *moved = NULL;
    if (file && now && here && !kerf_row_is(setup, "workspace", now)) {
        const bool together = workspace && ends_with(now, workspace);
        if (together)
            now[strlen(now) - strlen(workspace)] = '\0';
        moved = kerf_format_string("%s%s", together ? now : here, file);
        /* Only in the copy itself does a file that is missing mean that it is yet to be built. */
        if (!(together && within(now, here)) && access(moved, F_OK) != 0) {
            free(moved);
            moved = NULL;
        }
    }
    free(now);
    free(here);
    return moved ? moved : kerf_strdup(path);
}

static const char *column_of_file(const kerf_entry *entry)
{
    return entry->plugin[0] == '/' ? "plugin" : "library";
}

const char *kerf_file_of(const kerf_entry *entry)
{
    return entry->plugin[0] == '/' ? entry->plugin : entry->info.needs_path ? entry->library : "";
}

static bool is_same_file(const char *one, const char *other)
{
    char *first = realpath(one, NULL);
    char *second = realpath(other, NULL);
    const bool same = kerf_same(one, other) || (first && second && kerf_same(first, second));
    free(first);
    free(second);
    return same;
}

const char *kerf_choose_file(const kerf_entry *entry, const kerf_table *files, const char *dir,
                             bool may_be_another)
{
    const char *own = kerf_file_of(entry);
    const char *same = NULL;
    const char *gone = NULL;
    KERF_EACH_ROW (row, *files) {
        char *path = kerf_relocate(row, column_of_file(entry), dir);
        /* Version 1 of the database did not say where its project was. */
        const bool by_name =
            !*kerf_row_text(row, "folder") && kerf_same(basename(path), basename(own));
        if (!same && (by_name || is_same_file(path, own)))
            same = kerf_row_text(row, "file");
        if (!gone && access(path, F_OK) != 0)
            gone = kerf_row_text(row, "file");
        free(path);
    }
    if (!*own || files->count == 0)
        return "";
    return same ? same : gone ? gone : may_be_another ? own : kerf_table_first(files, "file");
}

bool kerf_lacks_sanitizers(const char *kind, int64_t then, int64_t now)
{
    const int index = kerf_index_of(kerf_kind_names, kind);
    const bool may_need =
        index == KERF_SANITIZER || index == KERF_RACE || kerf_is_bounds_kind((kerf_kind)index);
    return may_need && (then < 0 ? now == 0 : (then & ~now) != 0);
}

int64_t kerf_sanitizers_of(const kerf_entry *entry)
{
    const int64_t all = entry->info.sanitizers;
    return entry->plugin[0] == '/' ? all : all >> KERF_SANITIZERS << KERF_SANITIZERS;
}
