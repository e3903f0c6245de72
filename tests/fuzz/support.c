#include "tests/fuzz/support.h"

#include "harness/case/bytes.h"
#include "harness/case/describe.h"
#include "harness/case/json.h"
#include "harness/scenarios/scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void require(bool holds, const char *property, const char *detail)
{
    if (holds)
        return;
    fprintf(stderr, "does not hold: %s\n%s\n", property, detail);
    abort();
}

static kerf_dtype any_of(uint32_t dtypes, kerf_random *random)
{
    kerf_dtype dtype;
    do
        dtype = (kerf_dtype)kerf_below(random, KERF_DTYPE_END);
    while (!(dtypes & KERF_DTYPE_BIT(dtype)));
    return dtype;
}

const kerf_domain *all_domains(int *count)
{
    enum { DTYPES_EACH = 4 };
    static kerf_domain *domains;
    static size_t made;
    kerf_random random = {1};
    for (const kerf_op *const *op = made ? NULL : kerf_ops; op && *op; op++) {
        for (int i = 0; i < DTYPES_EACH; i++) {
            const kerf_dtype in = any_of((*op)->dtypes, &random);
            const kerf_dtype out = (*op)->out_dtypes ? any_of((*op)->out_dtypes, &random) : in;
            kerf_domain_of_op(*op, in, out, KERF_APPEND(domains, made));
        }
    }
    *count = (int)made;
    return domains;
}

const kerf_case *any_case(kerf_random *random)
{
    static const kerf_hints hints;
    static kerf_case it;
    int count;
    const kerf_domain *domains = all_domains(&count);
    const kerf_domain *domain = &domains[kerf_below(random, count)];
    const kerf_scenario scenario = (kerf_scenario)kerf_below(random, KERF_SCENARIO_END);
    bool good = kerf_generate_scenario(domain, scenario, random, &it);
    while (good && scenario == KERF_ORDINARY && !kerf_one_in(random, 4))
        good = kerf_mutate(domain, &hints, random, &it);
    return good ? &it : NULL;
}

static void require_written_as(const kerf_case *it, const kerf_text *json, const char *property)
{
    kerf_text again = {0};
    kerf_case_to_json(it, &again);
    const bool same = kerf_same(again.data, json->data);
    kerf_text_printf(&again, "was %s", json->data);
    require(same, property, again.data);
    kerf_text_free(&again);
}

void check_saving(const kerf_case *it)
{
    static kerf_case read;
    kerf_text json = {0};
    kerf_text other = {0};
    kerf_error error;
    kerf_describe_case(it, &other);
    kerf_case_to_json(it, &json);
    kerf_case_to_bytes(it, &other);
    require(other.size <= KERF_MAX_CASE_BYTES, "saved bytes are within the limit", json.data);
    require(kerf_case_from_bytes(other.data, other.size, &read, &error), "saved bytes can be read",
            error.text);
    require_written_as(&read, &json, "a case comes back from its bytes");
    require(kerf_case_from_json(json.data, &read, &error), error.text, json.data);
    require_written_as(&read, &json, "a case comes back from its JSON");
    kerf_text_free(&json);
    kerf_text_free(&other);
}

size_t splice_in(uint8_t *data, size_t size, size_t room, size_t at, size_t cut, const char *bytes,
                 size_t count)
{
    if (size - cut + count > room)
        return size;
    memmove(data + at + count, data + at + cut, size - at - cut);
    memcpy(data + at, bytes, count);
    return size - cut + count;
}

size_t mutate_with_words(uint8_t *data, size_t size, size_t room, kerf_random *random,
                         const char *const *words, size_t count)
{
    if (!kerf_one_in(random, 3))
        return LLVMFuzzerMutate(data, size, room);
    const char *word = words[kerf_below(random, (int64_t)count)];
    const size_t at = (size_t)kerf_below(random, (int64_t)size + 1);
    return splice_in(data, size, room, at, 0, word, strlen(word));
}
