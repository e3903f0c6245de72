#include "reports/json.h"

#include <stdlib.h>
#include <string.h>

enum { REPORT_VERSION = 1 };

/* Numbers keep SQLite's digits, since cJSON would take them through a double. */
static cJSON *object_of(const kerf_row *row)
{
    cJSON *object = cJSON_CreateObject();
    for (size_t column = 0; row->names[column]; column++) {
        const kerf_cell cell = row->cells[column];
        cJSON_AddItemToObject(object, row->names[column],
                              cell.type == KERF_CELL_NULL ? cJSON_CreateNull()
                              : cell.type == KERF_CELL_NUMBER && !strstr(cell.text, "Inf")
                                  ? cJSON_CreateRaw(cell.text)
                                  : cJSON_CreateString(cell.text));
    }
    return object;
}

static cJSON *array_of(const kerf_table *table)
{
    cJSON *array = cJSON_CreateArray();
    KERF_EACH_ROW (row, *table)
        cJSON_AddItemToArray(array, object_of(row));
    return array;
}

void kerf_json_print(cJSON *json, kerf_text *out)
{
    char *text = cJSON_Print(json);
    if (text)
        kerf_text_add(out, text, strlen(text));
    kerf_text_printf(out, "\n");
    free(text);
    cJSON_Delete(json);
}

void kerf_row_json(const kerf_row *row, kerf_text *out)
{
    kerf_json_print(object_of(row), out);
}

void kerf_table_json(const kerf_table *table, kerf_text *out)
{
    kerf_json_print(array_of(table), out);
}

bool kerf_json_add_query(cJSON *object, const char *name, const kerf_report *report,
                         kerf_query query, kerf_error *error)
{
    kerf_table table;
    const bool read = kerf_report_table(report, query, &table, error);
    cJSON_AddItemToObject(object, name, array_of(&table));
    kerf_table_free(&table);
    return read;
}

cJSON *kerf_report_object(const kerf_report *report, kerf_error *error)
{
    kerf_text headline = {0};
    cJSON *json = cJSON_CreateObject();
    kerf_report_headline(report, &headline);
    cJSON_AddNumberToObject(json, "version", REPORT_VERSION);
    cJSON_AddStringToObject(json, "headline", headline.data);
    kerf_text_free(&headline);
    cJSON_AddItemToObject(json, "run", object_of(report->run.rows));
    cJSON_AddItemToObject(json, "baseline",
                          report->baseline.count ? object_of(report->baseline.rows)
                                                 : cJSON_CreateNull());
    cJSON_AddItemToObject(json, "findings", array_of(&report->findings));
    cJSON_AddItemToObject(json, "targets", array_of(&report->setups));
    cJSON_AddItemToObject(json, "drift", array_of(&report->drift));
    cJSON_AddItemToObject(json, "judged", array_of(&report->judged));
    cJSON_AddItemToObject(json, "accuracy", array_of(&report->accuracy));
    cJSON_AddItemToObject(json, "pairs", array_of(&report->pairs));
    cJSON_AddItemToObject(json, "not_done", array_of(&report->losses));
    if (kerf_json_add_query(json, "runs", report, KERF_RUNS_UP_TO, error))
        return json;
    cJSON_Delete(json);
    return NULL;
}

bool kerf_report_json(const kerf_report *report, kerf_text *out, kerf_error *error)
{
    cJSON *json = kerf_report_object(report, error);
    const bool good =
        json && kerf_json_add_query(json, "kernel_stats", report, KERF_KERNELS_OF_RUN, error);
    kerf_json_print(json, out);
    return good;
}
