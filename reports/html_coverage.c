/* Coverage as the page's script takes it. */
#include "reports/json.h"

#include "base/files.h"

#include <stdlib.h>

/* The files beyond this have only their figures. */
enum { MOST_SOURCE_BYTES = 1 << 22 };

static void add_share(cJSON *object, const char *name, kerf_share share)
{
    cJSON *item = cJSON_AddObjectToObject(object, name);
    cJSON_AddNumberToObject(item, "reached", (double)share.reached);
    cJSON_AddNumberToObject(item, "all", (double)share.all);
    cJSON_AddNumberToObject(item, "percent", (double)kerf_percent(share));
}

/* A miss of a whole line is its number. Any other is [line, what, code]. */
static cJSON *misses_as_json(const kerf_covered_file *file)
{
    cJSON *list = cJSON_CreateArray();
    size_t count;
    kerf_miss *misses = kerf_misses_of(file, &count);
    for (size_t i = 0; i < count; i++) {
        cJSON *item = cJSON_CreateNumber((double)misses[i].place->line);
        if (misses[i].place->kind != KERF_PLACE_LINE) {
            char *code = kerf_format_string("%.*s", misses[i].code_size, misses[i].code);
            cJSON *line = item;
            item = cJSON_CreateStringArray((const char *const[]){misses[i].what, code}, 2);
            cJSON_InsertItemInArray(item, 0, line);
            free(code);
        }
        cJSON_AddItemToArray(list, item);
    }
    free(misses);
    return list;
}

void kerf_json_add_sources(cJSON *object, const kerf_coverage *coverage)
{
    cJSON *files = cJSON_AddArrayToObject(object, "sources");
    size_t room = MOST_SOURCE_BYTES;
    for (size_t f = 0; f < coverage->file_count; f++) {
        const kerf_covered_file *file = &coverage->files[f];
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToArray(files, item);
        cJSON_AddStringToObject(item, "name", kerf_path_from_here(file->path));
        add_share(item, "branches", file->of_branches);
        add_share(item, "lines", file->of_lines);
        if (file->line_count == 0 || file->text.size > room)
            continue;
        room -= file->text.size;
        cJSON_AddItemToObject(item, "misses", misses_as_json(file));
        cJSON_AddItemToObject(
            item, "text",
            cJSON_CreateStringArray((const char *const *)file->lines, (int)file->line_count));
    }
    kerf_text sentence = {0};
    kerf_coverage_sentence(coverage, &sentence);
    cJSON_AddStringToObject(object, "reached", kerf_text_string(&sentence));
    kerf_text_free(&sentence);
}
