#include "harness/case/json_fields.h"

#include "base/suggest.h"
#include "harness/case/describe.h"

#include <stdio.h>

const cJSON *kerf_json_field(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

bool kerf_json_keys(const cJSON *object, const char *what, const char *const *names,
                    kerf_error *error)
{
    if (!cJSON_IsObject(object))
        return kerf_fail(error, "must be an object, in { }");
    for (const cJSON *member = object->child; member; member = member->next) {
        int index;
        if (!kerf_choose(what, names, member->string, &index, error))
            return false;
        if (kerf_json_field(object, member->string) != member)
            return kerf_fail(error, "'%s' is given twice; remove one", member->string);
    }
    return true;
}

bool kerf_json_scalar(const cJSON *json, kerf_dtype dtype, uint64_t *bits, kerf_error *error)
{
    if (cJSON_IsString(json))
        return kerf_parse_scalar(dtype, json->valuestring, bits, error);
    if (cJSON_IsBool(json) && dtype == KERF_BOOL) {
        *bits = cJSON_IsTrue(json) != 0;
        return true;
    }
    if (!cJSON_IsNumber(json))
        return kerf_fail(error, "must be a number");
    if (isinf(json->valuedouble))
        return kerf_fail(error, "the number is too large; for infinity, write \"inf\"");
    if (!kerf_format_of(dtype)->floating && fabs(json->valuedouble) >= 0x1p53)
        return kerf_fail(error, "an integer of 2^53 or more loses digits; put it in quotes");
    char digits[32];
    snprintf(digits, sizeof digits, "%.17g", json->valuedouble);
    return kerf_parse_scalar(dtype, digits, bits, error);
}

bool kerf_json_int(const cJSON *json, int64_t *value, kerf_error *error)
{
    uint64_t bits;
    if (!kerf_json_scalar(json, KERF_I64, &bits, error))
        return kerf_fail(error, "must be an integer, in quotes if it is 2^53 or more");
    *value = (int64_t)bits;
    return true;
}

bool kerf_json_ints(const cJSON *json, int count, int64_t *values, kerf_error *error)
{
    if (!cJSON_IsArray(json) || cJSON_GetArraySize(json) != count)
        return kerf_fail(error, "must be a list of %d integers", count);
    for (int i = 0; i < count; i++)
        if (!kerf_json_int(cJSON_GetArrayItem(json, i), &values[i], error))
            return kerf_fail_in(error, "item %d", i);
    return true;
}

bool kerf_json_choice(const cJSON *json, const char *const *names, int *index, kerf_error *error)
{
    if (cJSON_IsBool(json))
        return kerf_choose("value", names, kerf_flag[cJSON_IsTrue(json) != 0], index, error);
    if (!cJSON_IsString(json))
        return kerf_fail(error, "must be a name, such as \"%s\"", names[0]);
    return kerf_choose("value", names, json->valuestring, index, error);
}
