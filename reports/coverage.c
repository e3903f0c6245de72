/* Reading coverage from the database. */
#include "reports/coverage.h"

#include "base/files.h"
#include "reports/expand.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Whether that column names a file here, which is not what the other column has a hash of in any
 * row. Shards may each have had a build of their own at one path. */
static bool was_replaced(const kerf_table *files, const kerf_row *file, const char *path_column,
                         const char *hash_column)
{
    const char *path = kerf_row_text(file, path_column);
    if (access(path, R_OK) != 0)
        return false;
    const int64_t hash = (int64_t)kerf_hash_file(0, path);
    KERF_EACH_ROW (row, *files)
        if (kerf_row_is(row, path_column, path) && kerf_row_int(row, hash_column) == hash)
            return false;
    return true;
}

static void note_stale(kerf_coverage *coverage, const char *path, const char *why)
{
    kerf_text line = {0};
    kerf_as_line(&line, kerf_path_from_here(path));
    kerf_text_printf(&line, " %s\n", why);
    if (!strstr(kerf_text_string(&coverage->stale), line.data))
        kerf_text_add(&coverage->stale, line.data, line.size);
    kerf_text_free(&line);
}

/* Sets a flag for each row. Each module is read once. */
static void find_stale(const kerf_table *files, bool *stale, kerf_coverage *coverage)
{
    bool *rebuilt = kerf_new(files->count, sizeof *rebuilt);
    for (size_t i = 0; i < files->count; i++) {
        const kerf_row *row = &files->rows[i];
        const char *module = kerf_row_text(row, "module");
        size_t first = 0;
        while (!kerf_row_is(&files->rows[first], "module", module))
            first++;
        rebuilt[i] = first < i ? rebuilt[first] : was_replaced(files, row, "module", "module_hash");
        stale[i] = rebuilt[i] ||
                   was_replaced(&(kerf_table){.rows = files->rows + i, 1}, row, "path", "source");
        if (rebuilt[i])
            note_stale(coverage, module, "has been rebuilt since its last run; run it again");
        else if (stale[i])
            note_stale(coverage, kerf_row_text(row, "path"),
                       "has changed since it was compiled; build and run it again");
    }
    free(rebuilt);
}

static void count(kerf_share *share, bool reached)
{
    share->reached += reached;
    share->all++;
}

static bool read_places(kerf_db *db, const char *ids, kerf_covered_file *file,
                        kerf_coverage *coverage, kerf_error *error)
{
    kerf_table places;
    const bool read = kerf_db_table(db, KERF_COVERED_PLACES, KERF_WITH(ids), &places, error);
    KERF_EACH_ROW (row, places) {
        const kerf_place place = {(kerf_place_kind)kerf_row_int(row, "kind"),
                                  kerf_row_int(row, "line"), kerf_row_int(row, "start"),
                                  kerf_row_int(row, "stop"), kerf_row_int(row, "reached") != 0};
        *KERF_APPEND(file->places, file->place_count) = place;
        coverage->whole &= place.reached;
        if (place.kind == KERF_PLACE_REGION)
            continue;
        const bool is_line = place.kind == KERF_PLACE_LINE;
        count(is_line ? &file->of_lines : &file->of_branches, place.reached);
        count(is_line ? &coverage->of_lines : &coverage->of_branches, place.reached);
    }
    kerf_table_free(&places);
    return read;
}

static bool read_text(kerf_db *db, const char *hash, kerf_covered_file *file, kerf_error *error)
{
    kerf_table source;
    const bool read = kerf_db_table(db, KERF_SOURCE_TEXT, KERF_WITH(hash), &source, error);
    kerf_text_printf(&file->text, "%s", kerf_table_first(&source, "text"));
    kerf_table_free(&source);
    for (char *rest = file->text.data; rest && *rest;)
        *KERF_APPEND(file->lines, file->line_count) = kerf_next_line(&rest);
    return read;
}

static bool is_same_text(const kerf_row *a, const kerf_row *b)
{
    return kerf_row_is(a, "name", kerf_row_text(b, "name")) &&
           kerf_row_is(a, "source", kerf_row_text(b, "source"));
}

static void note_target(kerf_coverage *coverage, const char *name)
{
    char *listed = kerf_format_string(", %s, ", kerf_text_string(&coverage->targets));
    char *item = kerf_format_string(", %s, ", name);
    if (!strstr(listed, item))
        kerf_text_item(&coverage->targets, ", ", "%s", name);
    free(item);
    free(listed);
}

/* For rows that have one text. */
static bool add_file(kerf_db *db, const kerf_row *rows, const bool *stale, size_t row_count,
                     kerf_coverage *coverage, kerf_error *error)
{
    const char *path = kerf_row_text(rows, "name");
    kerf_text ids = {0};
    for (size_t i = 0; i < row_count; i++) {
        if (stale[i])
            continue;
        kerf_text_printf(&ids, "%c%s", ids.size ? ',' : '[', kerf_row_text(&rows[i], "id"));
        note_target(coverage, kerf_row_text(&rows[i], "target"));
        if (access(kerf_row_text(&rows[i], "path"), F_OK) == 0)
            path = kerf_row_text(&rows[i], "path");
    }
    if (ids.size == 0)
        return true;
    kerf_text_printf(&ids, "]");
    kerf_covered_file *file = KERF_APPEND(coverage->files, coverage->file_count);
    file->path = kerf_strdup(path);
    const bool read = read_places(db, ids.data, file, coverage, error) &&
                      read_text(db, kerf_row_text(rows, "source"), file, error);
    kerf_text_free(&ids);
    return read;
}

bool kerf_coverage_load(kerf_db *db, const char *run, const char *targets, kerf_coverage *coverage,
                        kerf_error *error)
{
    kerf_table files;
    *coverage = (kerf_coverage){.whole = true};
    bool good = kerf_db_table(db, KERF_COVERED_FILES, KERF_WITH(run, targets), &files, error);
    bool *stale = kerf_new(files.count, sizeof *stale);
    if (!run)
        find_stale(&files, stale, coverage);
    for (size_t first = 0, end = 0; good && first < files.count; first = end) {
        while (end < files.count && is_same_text(&files.rows[first], &files.rows[end]))
            end++;
        good = add_file(db, files.rows + first, stale + first, end - first, coverage, error);
    }
    free(stale);
    kerf_table_free(&files);
    return good;
}

void kerf_coverage_free(kerf_coverage *coverage)
{
    for (size_t i = 0; i < coverage->file_count; i++) {
        kerf_covered_file *file = &coverage->files[i];
        free(file->path);
        kerf_text_free(&file->text);
        free(file->lines);
        free(file->places);
    }
    free(coverage->files);
    kerf_text_free(&coverage->targets);
    kerf_text_free(&coverage->stale);
}

int64_t kerf_percent(kerf_share share)
{
    return share.all > 0 ? 100 * share.reached / share.all : 100;
}

void kerf_coverage_sentence(const kerf_coverage *coverage, kerf_text *out)
{
    const kerf_share branches = coverage->of_branches;
    if (coverage->file_count == 0)
        return;
    kerf_text_printf(out,
                     "Reached %" PRId64 "%% of branches (%s of %s) and %" PRId64 "%% of lines in ",
                     kerf_percent(branches), kerf_group_digits(branches.reached).text,
                     kerf_group_digits(branches.all).text, kerf_percent(coverage->of_lines));
    kerf_as_line(out, kerf_text_string(&coverage->targets));
    kerf_text_printf(out, ".");
}
