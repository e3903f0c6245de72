#include "harness/cli/rerun.h"

#include "harness/case/bytes.h"
#include "harness/case/describe.h"
#include "harness/case/json.h"
#include "harness/supervisor/process.h"

#include <inttypes.h>
#include <sys/stat.h>

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static kerf_exit write_case(const kerf_arguments *arguments, const kerf_rerun_job *job,
                            kerf_error *error)
{
    static kerf_case it;
    const kerf_result *result = &job->first_failure;
    if (!kerf_case_from_bytes(result->bytes.data, result->bytes.size, &it, error))
        return KERF_EXIT_NOT_DONE;
    kerf_text text = {0};
    kerf_describe_case(&it, &text);
    fprintf(job->log, "  smallest case   %s\n", text.data);
    if (result->needs.size > 0)
        fprintf(job->log, "  needs           %s\n", result->needs.data);
    if (result->ignores.size > 0)
        fprintf(job->log, "  does not need   %s\n", result->ignores.data);
    if (result->state == KERF_RESULT_FLAKY)
        fprintf(job->log,
                "  flaky           it failed in %" PRId64 " of %" PRId64 " fresh processes\n",
                result->failures, result->tries);
    KERF_SET_STRING(it.target, job->target);
    kerf_text_clear(&text);
    kerf_case_to_json(&it, &text);
    return kerf_emit(arguments, &text, error);
}

static kerf_exit run(const kerf_arguments *arguments, kerf_error *error)
{
    const char *output = arguments->flags[KERF_FLAG_OUTPUT];
    if (output && is_same_file(output, arguments->operand)) {
        kerf_error_set(error, "-o: that is the input, which is kept as it is; choose another file");
        return KERF_EXIT_BAD_INPUT;
    }
    kerf_rerun_job job = {KERF_MINIMIZE, output ? stdout : stderr};
    kerf_workers_end_on_interrupt();
    kerf_exit status = kerf_rerun(arguments, &job, error);
    if (kerf_workers_interrupted() && status == KERF_EXIT_FINDINGS)
        fprintf(job.log, "Interrupted. This is the smallest case so far.\n");
    if (status == KERF_EXIT_CLEAN)
        fprintf(job.log, "The case does not fail, so there is nothing to minimize.\n");
    else if (status == KERF_EXIT_FINDINGS)
        status = write_case(arguments, &job, error);
    kerf_result_free(&job.first_failure);
    return status == KERF_EXIT_CANNOT_RUN ? KERF_EXIT_NOT_DONE : status;
}

const kerf_command kerf_minimize_command = {
    .name = "minimize",
    .operand = "ID|FILE",
    .summary = "shrink a failing case, and say what triggers it",
    .details =
        "Shrinks a case while it fails in the same way, and writes it as JSON to -o or to "
        "standard\n"
        "output. It runs where 'kerf replay' would, and stores nothing. A run minimizes its own\n"
        "findings, so this is for a case of yours, or for another build. Ctrl-C keeps the\n"
        "smallest case so far.\n\n"
        "  kerf minimize big.json --target cblas:./libmyblas.so -o small.json\n",
    .flags = KERF_RERUN_FLAGS | KERF_TAKES(OUTPUT),
    .run = run,
};
