/* kerf-worker: loads one target, does one job for the supervisor, and ends. */
#include "harness/base/cpu.h"
#include "harness/engines/engines.h"
#include "harness/engines/feedback.h"
#include "harness/worker/replay.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static bool read_request(kerf_request *request)
{
    kerf_text bytes = {0};
    char block[8192];
    if (fcntl(KERF_REPORT_DESCRIPTOR, F_SETFD, FD_CLOEXEC) != 0)
        return false;
    for (ssize_t got; (got = read(STDIN_FILENO, block, sizeof block)) > 0;)
        kerf_text_add(&bytes, block, (size_t)got);
    kerf_wire wire = kerf_wire_reader(bytes.data, bytes.size);
    kerf_wire_request(&wire, request);
    kerf_text_free(&bytes);
    return !wire.broken;
}

static bool fuzz(const kerf_request *request, const kerf_loaded *target, kerf_error *error)
{
    static kerf_engine_loop *const engines[] = {
        [KERF_SWEEP] = kerf_sweep, [KERF_LIBFUZZER] = kerf_libfuzzer, [KERF_AFL] = kerf_afl};
    static kerf_session session;
    if (target->count == 0)
        return kerf_fail(error, "it has none of the selected kernels here");
    /* A guided engine passes every case between processes, which is far cheaper on one core. */
    if (request->engine != KERF_SWEEP)
        kerf_pin_to_core(request->core);
    if (!kerf_session_start(&session, request, target, error))
        return false;
    const bool ended_well = engines[request->engine](&session, error);
    kerf_session_finish(&session);
    return ended_well;
}

static void rerun_on(const kerf_request *request, const kerf_loaded *target,
                     kerf_executor *executor, const kerf_runnable *kernel)
{
    static kerf_case it;
    kerf_result result = {.state = KERF_RESULT_NOT_RUN};
    kerf_verdict verdict = {0};
    kerf_error refusal;
    KERF_SET_STRING(result.kernel, kernel->kernel->name);
    if (!kerf_case_for_kernel(kernel, &request->stored[0].bytes, &it, &refusal)) {
        kerf_text_printf(&result.summary, "%s", refusal.text);
    } else if (request->job == KERF_REPLAY) {
        kerf_explain_case(executor, kernel, &it, &verdict, &result);
    } else {
        kerf_executor_run(executor, kernel, &it, &verdict);
        if (verdict.outcome == KERF_FAILED &&
            kerf_triage_one(kerf_triage_create(executor, target, false), kernel, &it, &verdict))
            return;
        kerf_result_from_verdict(kernel, &it, &verdict, &result);
    }
    kerf_send_result(&result);
}

/* Replays or minimizes the request's one case on each of its kernels. */
static bool rerun(const kerf_request *request, const kerf_loaded *target, kerf_error *error)
{
    kerf_executor *executor = kerf_executor_create(request->timeout, error);
    for (int i = 0; executor && request->stored_count > 0 && i < target->count; i++)
        rerun_on(request, target, executor, &target->kernels[i]);
    return executor != NULL;
}

int main(void)
{
    static kerf_request request;
    static kerf_loaded target;
    kerf_error error = {""};
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = kerf_session_interrupt}, NULL);
    signal(SIGPIPE, SIG_IGN);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (!read_request(&request)) {
        fputs("kerf-worker is started by kerf; try 'kerf --help'\n", stderr);
        return 2;
    }
    kerf_feedback_init();
    const bool loaded = kerf_load(&request, &target, &error);
    kerf_wire_library(kerf_message_begin(KERF_SAYS_LIBRARY), &target.info);
    kerf_message_send();
    if (!loaded)
        kerf_say(KERF_SAYS_UNAVAILABLE, error.text);
    else if ((request.job == KERF_FUZZ && !fuzz(&request, &target, &error)) ||
             (request.job >= KERF_REPLAY && !rerun(&request, &target, &error)))
        kerf_say(KERF_SAYS_BROKEN, error.text);
    kerf_say(KERF_SAYS_DONE, "");
    /* The library's destructors have nothing to add, and may hang. */
    _exit(0);
}
