#include "reports/reports.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

enum { REPORT_VERSION = 1 };

/* Numbers keep SQLite's digits, since cJSON would take them through a double. */
static cJSON *object_of(const kerf_row *row)
{
    cJSON *object = cJSON_CreateObject();
    for (int column = 0; column < kerf_row_size(row); column++) {
        const kerf_cell_type type = kerf_row_type(row, column);
        const char *text = kerf_row_cell(row, column);
        cJSON_AddItemToObject(object, kerf_row_name(row, column),
                              type == KERF_CELL_NULL ? cJSON_CreateNull()
                              : type == KERF_CELL_NUMBER && !strstr(text, "Inf")
                                  ? cJSON_CreateRaw(text)
                                  : cJSON_CreateString(text));
    }
    return object;
}

static void add_object(void *array, const kerf_row *row)
{
    if (kerf_row_has_values(row))
        cJSON_AddItemToArray(array, object_of(row));
}

/* Deletes the tree. */
static bool print_if(bool good, cJSON *json, kerf_text *out)
{
    char *text = good ? cJSON_Print(json) : NULL;
    if (text)
        kerf_text_printf(out, "%s\n", text);
    free(text);
    cJSON_Delete(json);
    return good;
}

void kerf_row_json(const kerf_row *row, kerf_text *out)
{
    print_if(true, object_of(row), out);
}

bool kerf_rows_json(kerf_db *db, kerf_query query, const char *argument, kerf_text *out,
                    kerf_error *error)
{
    cJSON *rows = cJSON_CreateArray();
    return print_if(kerf_db_read(db, query, argument, add_object, rows, error), rows, out);
}

bool kerf_sql_json(kerf_db *db, const char *sql, kerf_text *out, kerf_error *error)
{
    cJSON *rows = cJSON_CreateArray();
    return print_if(kerf_db_read_sql(db, sql, add_object, rows, error), rows, out);
}

bool kerf_report_json(kerf_db *db, kerf_text *out, kerf_error *error)
{
    static const struct {
        const char *name;
        kerf_query query;
    } sections[] = {{"findings", KERF_ALL_FINDINGS},
                    {"targets", KERF_SETUPS_OF_RUN},
                    {"kernel_stats", KERF_KERNELS_OF_RUN}};
    cJSON *report = cJSON_CreateObject();
    cJSON_AddNumberToObject(report, "version", REPORT_VERSION);
    cJSON *runs = cJSON_AddArrayToObject(report, "runs");
    bool good = kerf_db_read(db, KERF_ALL_RUNS, NULL, add_object, runs, error);
    const cJSON *latest = cJSON_GetArrayItem(runs, cJSON_GetArraySize(runs) - 1);
    const char *run = cJSON_GetStringValue(cJSON_GetObjectItem(latest, "id"));
    for (size_t i = 0; good && i < sizeof sections / sizeof sections[0]; i++)
        good =
            kerf_db_read(db, sections[i].query, sections[i].query == KERF_ALL_FINDINGS ? NULL : run,
                         add_object, cJSON_AddArrayToObject(report, sections[i].name), error);
    return print_if(good, report, out);
}
