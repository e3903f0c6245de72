/* Draws cases of a plugin until a large one fails, and writes that one twice: as kerf's bytes to
 * OUTPUT.case, and for the plain fuzzer to OUTPUT.raw. It prints the number of elements. Some
 * faults have no large case, so after a while it settles for the largest so far.
 *
 *     large-case PLUGIN SEED ELEMENTS OUTPUT */
#include "base/clock.h"
#include "base/files.h"
#include "bench/zoo_tools/raw_case.h"
#include "harness/case/bytes.h"
#include "harness/exec/executor.h"
#include "harness/exec/feedback.h"
#include "harness/exec/loader.h"
#include "harness/scenarios/scenario.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const double patience = 4;

static bool save(const char *output, const char *suffix, kerf_text *bytes, kerf_error *error)
{
    char *path = kerf_format_string("%s.%s", output, suffix);
    const bool saved = kerf_write_file(path, bytes->data, bytes->size, error);
    free(path);
    kerf_text_free(bytes);
    return saved;
}

static bool write_case(const kerf_runnable *kernel, uint8_t which, const kerf_case *it,
                       const char *output, kerf_error *error)
{
    kerf_geometry geometry;
    kerf_text bytes = {0};
    kerf_text raw = {0};
    kerf_case_geometry(it, &geometry);
    kerf_case_to_bytes(it, &bytes);
    kerf_text_add(&raw, &which, sizeof which);
    raw_write_case(&kernel->domain, it, &geometry, &raw);
    printf("%" PRId64 "\n", geometry.total_elements);
    return save(output, "case", &bytes, error) && save(output, "raw", &raw, error);
}

static bool search(const kerf_loaded *target, int64_t seed, int64_t elements, const char *output,
                   kerf_error *error)
{
    static kerf_case it;
    kerf_random random = {(uint64_t)seed};
    kerf_executor *executor = kerf_executor_create(0.2, error);
    const double start = kerf_now();
    int64_t largest = 0;
    while (executor && largest < elements && (largest == 0 || kerf_now() < start + patience)) {
        const uint8_t which = (uint8_t)kerf_below(&random, target->count);
        const kerf_runnable *kernel = &target->kernels[which];
        const kerf_scenario scenario = kerf_one_in(&random, 8)
                                           ? (kerf_scenario)kerf_below(&random, KERF_TILED)
                                           : KERF_ORDINARY;
        kerf_geometry geometry;
        kerf_verdict verdict;
        if (!kerf_generate_scenario(&kernel->domain, scenario, &random, &it) ||
            !kerf_case_geometry(&it, &geometry) || geometry.total_elements <= largest)
            continue;
        kerf_executor_run(executor, kernel, &it, &verdict);
        if (verdict.outcome == KERF_FAILED) { /* and not only after other cases */
            kerf_executor_reset(executor);
            kerf_executor_run(executor, kernel, &it, &verdict);
        }
        if (verdict.outcome != KERF_FAILED)
            continue;
        largest = geometry.total_elements;
        if (!write_case(kernel, which, &it, output, error))
            return false;
    }
    return largest > 0;
}

int main(int argc, char **argv)
{
    static kerf_request request;
    static kerf_loaded target;
    kerf_error error = {"usage: large-case PLUGIN SEED ELEMENTS OUTPUT"};
    int64_t seed;
    int64_t elements;
    kerf_feedback_init();
    if (argc == 5 && kerf_parse_int(argv[2], &seed) && kerf_parse_int(argv[3], &elements)) {
        KERF_SET_STRING(request.plugin, argv[1]);
        if (kerf_load(&request, &target, &error) &&
            search(&target, seed, elements, argv[4], &error))
            return 0;
    }
    fprintf(stderr, "large-case: %s\n", error.text);
    return 2;
}
