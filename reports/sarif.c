/* SARIF 2.1.0: a rule for each kind, and a result for each finding that is not fixed. */
#include "reports/json.h"

#include <stdlib.h>

static cJSON *add_item(cJSON *array)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(array, item);
    return item;
}

static cJSON *add_only_item(cJSON *object, const char *name)
{
    return add_item(cJSON_AddArrayToObject(object, name));
}

static void add_filled(cJSON *object, const char *name, const char *template, const kerf_row *row)
{
    kerf_text text = {0};
    kerf_expand(&text, kerf_as_line, template, row);
    cJSON_AddStringToObject(object, name, text.data);
    kerf_text_free(&text);
}

/* In a message, brackets would make a link and braces a placeholder. */
static void as_message(kerf_text *out, const char *value)
{
    for (const char *at = value; *at; at++) {
        if (*at == '[' || *at == ']' || *at == '\\')
            kerf_text_add(out, "\\", 1);
        if (*at == '{' || *at == '}')
            kerf_text_add(out, at, 1);
        kerf_text_add(out, at, 1);
    }
}

static void add_message(cJSON *object, const char *name, const char *template, const kerf_row *row)
{
    kerf_text text = {0};
    kerf_expand(&text, as_message, template, row);
    cJSON_AddStringToObject(cJSON_AddObjectToObject(object, name), "text", text.data);
    kerf_text_free(&text);
}

static int rule_of(cJSON *rules, const kerf_row *finding)
{
    int index = 0;
    for (const cJSON *rule = rules->child; rule; rule = rule->next, index++)
        if (kerf_row_is(finding, "kind", cJSON_GetStringValue(cJSON_GetObjectItem(rule, "id"))))
            return index;
    cJSON *rule = add_item(rules);
    add_filled(rule, "id", "{kind}", finding);
    add_message(rule, "shortDescription", "A fault of a kernel: {kind}.", finding);
    return index;
}

/* A kernel has no source that kerf knows of, so the place is the file of its case. */
static void add_location(cJSON *result, const kerf_row *finding)
{
    cJSON *location = add_only_item(result, "locations");
    cJSON *physical = cJSON_AddObjectToObject(location, "physicalLocation");
    cJSON *artifact = cJSON_AddObjectToObject(physical, "artifactLocation");
    add_filled(artifact, "uri", "findings/{id}.json", finding);
    cJSON_AddStringToObject(artifact, "uriBaseId", "WORKSPACE");
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(physical, "region"), "startLine", 1);
    cJSON *logical = add_only_item(location, "logicalLocations");
    add_filled(logical, "name", "{kernel}", finding);
    add_filled(logical, "fullyQualifiedName", "{target}/{kernel}", finding);
    cJSON_AddStringToObject(logical, "kind", "function");
}

static void add_result(cJSON *results, cJSON *rules, const kerf_row *finding)
{
    static const char *const properties[] = {"state", "op", "dtype", "lane", "isa", "cause", NULL};
    const bool arrived =
        kerf_row_is(finding, "change", "new") || kerf_row_is(finding, "change", "regressed");
    cJSON *result = add_item(results);
    add_filled(result, "ruleId", "{kind}", finding);
    cJSON_AddNumberToObject(result, "ruleIndex", rule_of(rules, finding));
    cJSON_AddStringToObject(result, "level", kerf_is_alarm(finding) ? "error" : "warning");
    add_message(result, "message", "{target} {kernel}: {summary}. Smallest case: {smallest}.",
                finding);
    add_location(result, finding);
    add_filled(cJSON_AddObjectToObject(result, "partialFingerprints"), "kerfId/v1", "{id}",
               finding);
    cJSON_AddStringToObject(result, "baselineState", arrived ? "new" : "unchanged");
    cJSON *suppressions = cJSON_AddArrayToObject(result, "suppressions");
    if (kerf_row_int(finding, "accepted")) {
        cJSON *suppression = add_item(suppressions);
        cJSON_AddStringToObject(suppression, "kind", "external");
        cJSON_AddStringToObject(suppression, "status", "accepted");
        add_filled(suppression, "justification", "{accepted_because}", finding);
    }
    cJSON *bag = cJSON_AddObjectToObject(result, "properties");
    for (const char *const *name = properties; *name; name++)
        cJSON_AddStringToObject(bag, *name, kerf_row_text(finding, *name));
}

static void add_invocation(cJSON *run, const kerf_report *report)
{
    const kerf_row *about = report->run.rows;
    cJSON *invocation = add_only_item(run, "invocations");
    cJSON_AddBoolToObject(invocation, "executionSuccessful",
                          kerf_row_is(about, "status", "finished"));
    add_filled(invocation, "startTimeUtc", "{started}", about);
    cJSON *notes = cJSON_AddArrayToObject(invocation, "toolExecutionNotifications");
    KERF_EACH_ROW (setup, report->setups)
        if (*kerf_row_text(setup, "problem"))
            add_message(add_item(notes), "message",
                        "{target}{?isa}{isa} was not run in full: {problem}", setup);
    if (*kerf_row_text(about, "missing_shards"))
        add_message(add_item(notes), "message", "Missing shards: {missing_shards} of {shards}.",
                    about);
}

bool kerf_report_sarif(const kerf_report *report, kerf_text *out, kerf_error *error)
{
    (void)error;
    cJSON *log = cJSON_CreateObject();
    cJSON_AddStringToObject(log, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    cJSON_AddStringToObject(log, "version", "2.1.0");
    cJSON *run = add_only_item(log, "runs");
    cJSON *driver = cJSON_AddObjectToObject(cJSON_AddObjectToObject(run, "tool"), "driver");
    cJSON_AddStringToObject(driver, "name", "kerf");
    add_filled(driver, "version", "{kerf_version}", report->run.rows);
    cJSON *rules = cJSON_AddArrayToObject(driver, "rules");
    add_invocation(run, report);
    cJSON *results = cJSON_AddArrayToObject(run, "results");
    KERF_EACH_ROW (finding, report->findings)
        if (kerf_is_failing(finding))
            add_result(results, rules, finding);
    kerf_json_print(log, out);
    return true;
}
