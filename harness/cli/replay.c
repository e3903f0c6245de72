#include "harness/cli/rerun.h"

static kerf_exit run(const kerf_arguments *arguments, kerf_error *error)
{
    kerf_rerun_job job = {KERF_REPLAY, stdout};
    const kerf_exit status = kerf_rerun(arguments, &job, error);
    if (job.first_failure.report.size > 0)
        printf("\n%s", job.first_failure.report.data);
    kerf_result_free(&job.first_failure);
    return status;
}

const kerf_command kerf_replay_command = {
    .name = "replay",
    .operand = "ID|FILE",
    .summary = "run a finding or a case file again",
    .details =
        "Runs one case in a fresh process, and stores nothing. A finding runs on the library and "
        "the\n"
        "instruction sets where it failed. FILE is case JSON, or bytes from a workspace's "
        "corpus/.\n\n"
        "Exits 0 if it passes, 1 if it fails, 2 on bad input, and 125 if it cannot run here.\n\n"
        "  kerf replay a41f\n"
        "  kerf replay case.json --target blis --library ./lib/libblis.so\n",
    .flags = KERF_RERUN_FLAGS,
    .run = run,
};
