/* Saved bytes are refused with a message, or are a case that can be saved. For the engines, any
 * bytes are a valid case. */
#include "tests/fuzz/support.h"

#include "harness/case/bytes.h"
#include "harness/case/json.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    kerf_random random = {seed};
    const kerf_case *fresh = kerf_one_in(&random, 64) ? any_case(&random) : NULL;
    if (fresh) {
        kerf_text bytes = {0};
        kerf_case_to_bytes(fresh, &bytes);
        size = splice_in(data, size, room, 0, size, bytes.data, bytes.size);
        kerf_text_free(&bytes);
        return size;
    }
    /* Records have lengths, so a change that keeps the size gets further. */
    return LLVMFuzzerMutate(data, size, size == 0 || kerf_one_in(&random, 4) ? room : size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static kerf_case it;
    kerf_text contents = {0};
    kerf_error error = {""};
    kerf_text_add(&contents, data, size);
    if (kerf_case_from_contents(&contents, &it, &error))
        check_saving(&it);
    else
        require(error.text[0], "a refusal has a message", "");
    kerf_text_free(&contents);

    int count;
    const kerf_domain *domains = all_domains(&count);
    const int index = kerf_case_from_any_bytes(domains, count, data, size, &it);
    require(index >= 0, "any bytes give a case", "");
    require(kerf_domain_admits(&domains[index], &it, &error), "that case is valid", error.text);
    return 0;
}
