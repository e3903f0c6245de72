#include "harness/cli/rerun.h"

#include "base/suggest.h"
#include "harness/supervisor/home.h"
#include "harness/supervisor/process.h"

#include <strings.h>
#include <sys/stat.h>

static void take_result(void *context, kerf_message_type type, kerf_wire *payload)
{
    if (type == KERF_SAYS_RESULT)
        kerf_wire_result(payload, context);
}

static kerf_exit draw_on(const kerf_arguments *arguments, const kerf_catalog *catalog,
                         kerf_request *request, kerf_result *result, kerf_error *error)
{
    const kerf_entry *entry = &catalog->entries[0];
    const char *wanted = arguments->flags[KERF_FLAG_ISA];
    const char *isa = entry->info.isa;
    kerf_suggestion suggestion = {.typed = arguments->operand};
    bool known = false;
    for (size_t i = 0; i < entry->info.kernel_count; i++) {
        known |= kerf_same(entry->info.kernels[i].name, arguments->operand);
        kerf_suggest(&suggestion, entry->info.kernels[i].name);
    }
    if (entry->loaded && (!(known || kerf_fail_unknown(error, "kernel", &suggestion)) ||
                          (wanted && !kerf_catalog_check_isa(catalog, wanted, error))))
        return KERF_EXIT_BAD_INPUT;
    for (size_t i = 0; wanted && i < entry->info.isa_count; i++)
        isa = strcasecmp(entry->info.isas[i].name, wanted) == 0 ? entry->info.isas[i].name : isa;
    if (kerf_entry_obstacle(entry, isa)) {
        kerf_error_set(error, "%s: %s", entry->info.name, kerf_entry_obstacle(entry, isa));
        return KERF_EXIT_NOT_DONE;
    }
    kerf_entry_request(catalog, entry, isa, request);
    kerf_request_repro(arguments, entry, isa, request);
    kerf_text_printf(&request->kernels, " %s ", arguments->operand);
    if (!kerf_worker_run(catalog->lane, request, take_result, result, error))
        return KERF_EXIT_NOT_DONE;
    kerf_error_set(error, "%s: %s", arguments->operand, kerf_text_string(&result->summary));
    return result->state == KERF_RESULT_PASSED ? KERF_EXIT_CLEAN : KERF_EXIT_NOT_DONE;
}

/* A passing case of the kernel that the operand names. */
static kerf_exit draw(const kerf_arguments *arguments, kerf_result *result, kerf_error *error)
{
    kerf_request request = {.job = KERF_REPRO, .timeout = KERF_DEFAULT_TIMEOUT};
    kerf_catalog catalog = {0};
    const bool good =
        (arguments->target_count == 1 ||
         kerf_fail(error, "--seed draws a case for a kernel, and needs exactly one --target")) &&
        kerf_flag_int(arguments, KERF_FLAG_SEED, 0, INT64_MAX, &request.seed, error) &&
        kerf_flag_seconds(arguments, KERF_FLAG_TIMEOUT, &request.timeout, error) &&
        kerf_catalog_from_flags(arguments, &catalog, error) &&
        kerf_lane_is_built(catalog.lane, error) &&
        kerf_add_targets(arguments, &catalog, false, error);
    const kerf_exit status =
        good ? draw_on(arguments, &catalog, &request, result, error) : KERF_EXIT_BAD_INPUT;
    kerf_request_free(&request);
    kerf_catalog_free(&catalog);
    return status;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static kerf_exit run(const kerf_arguments *arguments, kerf_error *error)
{
    const char *output = arguments->flags[KERF_FLAG_OUTPUT];
    if (output && is_same_file(output, arguments->operand)) {
        kerf_error_set(error, "-o: that is the input, which is kept as it is; choose another file");
        return KERF_EXIT_BAD_INPUT;
    }
    const bool drawn = arguments->flags[KERF_FLAG_SEED] != NULL;
    kerf_rerun_job job = {KERF_REPRO, output ? stdout : stderr};
    kerf_exit status =
        drawn ? draw(arguments, &job.first_failure, error) : kerf_rerun(arguments, &job, error);
    if (status == (drawn ? KERF_EXIT_CLEAN : KERF_EXIT_FINDINGS))
        status = kerf_emit(arguments, &job.first_failure.report, error);
    else if (status == KERF_EXIT_CLEAN)
        fprintf(job.log, "The case does not fail, so there is nothing to reproduce.\n");
    kerf_result_free(&job.first_failure);
    return status == KERF_EXIT_CANNOT_RUN ? KERF_EXIT_NOT_DONE : status;
}

const kerf_command kerf_repro_command = {
    .name = "repro",
    .operand = "ID|FILE",
    .summary = "write a failing case as a program that needs no kerf",
    .details =
        "Writes one source file, to -o or to standard output. Its first line says how to build "
        "it.\n"
        "It exits non-zero while the fault is there, and 0 once it is fixed. The case runs where\n"
        "'kerf replay' would, and nothing is written if it passes.\n\n"
        "To test an adapter, name a kernel and give --seed: that writes a case which it passes.\n\n"
        "  kerf repro a41f -o bug.c\n"
        "  kerf repro case.json --target blis --library ./lib/libblis.so -o bug.c\n"
        "  kerf repro my_gemm --target ./mine.so --seed 1 -o sample.c\n",
    .flags = KERF_RERUN_FLAGS | KERF_TAKES(SEED) | KERF_TAKES(OUTPUT),
    .run = run,
};
