/* Case JSON is refused with a message, or is a case that can be saved. */
#include "tests/fuzz/support.h"

#include "base/files.h"
#include "harness/case/json.h"

#include <ctype.h>
#include <string.h>

static const char *const values[] = {"0",
                                     "1",
                                     "-1",
                                     "2",
                                     "7",
                                     "-0.0",
                                     "0.5",
                                     "1e999",
                                     "4096",
                                     "1048576",
                                     "2147483648",
                                     "17179869184",
                                     "true",
                                     "null",
                                     "[]",
                                     "{}",
                                     "\"nan\"",
                                     "\"-inf\"",
                                     "\"nan:0x7fc00001\"",
                                     "\"9223372036854775807\"",
                                     "\"-9223372036854775808\""};

static const char *const members[] = {"\"huge\":true,",
                                      "\"in_place\":\"input\",",
                                      "\"except\":{\"0\":1},",
                                      "\"values\":[1],",
                                      "\"order\":[1,0],",
                                      "\"value\":3,",
                                      "\"last\":true,",
                                      "\"axis\":5,",
                                      "\"pool\":3,",
                                      "\"invalid\":{\"shape\":\"input\",\"value\":9},",
                                      "\"invalid\":{\"index\":\"index\",\"value\":9},",
                                      "\"schedule\":{\"mode\":\"reused\",\"others\":[{}]},",
                                      "\"target\":\"\\u00e9\\n\","};

/* Most changes of single bytes give no JSON, so most here are of whole numbers and members. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    kerf_random random = {seed};
    const kerf_case *fresh = size < 16 || kerf_one_in(&random, 64) ? any_case(&random) : NULL;
    if (fresh) {
        kerf_text json = {0};
        kerf_case_to_json(fresh, &json);
        size = splice_in(data, size, room, 0, size, json.data, json.size);
        kerf_text_free(&json);
        return size;
    }
    const bool of_number = !kerf_one_in(&random, 4);
    size_t at = (size_t)kerf_below(&random, (int64_t)size + 1);
    while (at < size && !(strchr(of_number ? ":[, " : "{", data[at++]) &&
                          (!of_number || (at < size && (isdigit(data[at]) || data[at] == '-')))))
        continue;
    if (at == size || kerf_one_in(&random, 3))
        return LLVMFuzzerMutate(data, size, room);
    size_t cut = 0;
    while (of_number && at + cut < size && !strchr(",]}", data[at + cut]))
        cut++;
    const char *word = of_number ? KERF_PICK(&random, values) : KERF_PICK(&random, members);
    return splice_in(data, size, room, at, cut, word, strlen(word));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static kerf_case it;
    kerf_text text = {0};
    kerf_error error = {""};
    kerf_text_add(&text, data, size);
    if (kerf_normalize_text(&text, &error) && kerf_case_from_json(text.data, &it, &error))
        check_saving(&it);
    else
        require(error.text[0], "a refusal has a message", "");
    kerf_text_free(&text);
    return 0;
}
