#include "tests/unit/support.h"

#include "harness/case/json.h"

static kerf_case it;

static kerf_dtype any_of(uint32_t dtypes, kerf_random *random)
{
    kerf_dtype dtype;
    do
        dtype = (kerf_dtype)kerf_below(random, KERF_DTYPE_END);
    while (!(dtypes & KERF_DTYPE_BIT(dtype)));
    return dtype;
}

void for_generated_cases(int count, void (*visit)(const kerf_domain *domain, kerf_case *it))
{
    for (const kerf_op *const *op = kerf_ops; *op; op++) {
        kerf_random random = {kerf_hash_string(0, (*op)->name)};
        for (int i = 0; i < count; i++) {
            kerf_domain domain;
            const kerf_dtype dtype = any_of((*op)->dtypes, &random);
            kerf_dtype out_dtype;
            do
                out_dtype = (*op)->out_dtypes ? any_of((*op)->out_dtypes, &random) : dtype;
            while (!kerf_check_dtypes(*op, dtype, out_dtype, &(kerf_error){""}));
            kerf_domain_of_op(*op, dtype, out_dtype, &domain);
            if (!kerf_generate(&domain, &random, &it))
                fail_msg("no case of %s", (*op)->name);
            visit(&domain, &it);
        }
    }
}

kerf_case *case_from(const char *json)
{
    kerf_error error;
    if (!kerf_case_from_json(json, &it, &error))
        fail_msg("%s\n%s", error.text, json);
    return &it;
}
