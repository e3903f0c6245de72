#include "harness/supervisor/process.h"

#include "base/clock.h"
#include "base/files.h"
#include "harness/supervisor/home.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT_BYTES = 1 << 14, SHOWN_OUTPUT_BYTES = 400 };

/* A worker times its kernels itself. These only catch one that is stuck in some other way. */
static const double loading_patience = 60;
static const double working_patience = 600;

/* A worker that has started, and waits for its request. */
static struct {
    kerf_worker worker;
    const char *lane;
    int request;
} waiting;

static int new_request_file(void)
{
    return memfd_create("kerf-request", MFD_CLOEXEC);
}

static bool write_request(int file, kerf_request *request)
{
    kerf_text bytes = {0};
    kerf_wire_request(&(kerf_wire){.out = &bytes}, request);
    const bool written = kerf_write_all(file, bytes.data, bytes.size);
    kerf_text_free(&bytes);
    return written;
}

/* Sets up what a worker inherits. */
static void hand_over(int request, int reports)
{
    /* Either may have the other's number, or its own. */
    request = fcntl(request, F_DUPFD_CLOEXEC, KERF_REQUEST_DESCRIPTOR + 1);
    reports = fcntl(reports, F_DUPFD_CLOEXEC, KERF_REQUEST_DESCRIPTOR + 1);
    dup2(request, KERF_REQUEST_DESCRIPTOR);
    dup2(reports, KERF_REPORT_DESCRIPTOR);
    /* A user's sanitizer options, meant for other programs, could turn detectors off. */
    unsetenv("ASAN_OPTIONS");
    unsetenv("UBSAN_OPTIONS");
    unsetenv("LSAN_OPTIONS");
    unsetenv("TSAN_OPTIONS");
}

/* A container may refuse this, and the worker then takes its chance. */
static void fix_addresses_for(const char *lane)
{
    const int current = personality(0xffffffff);
    if (kerf_lane_named(lane)->fixed_addresses && current >= 0)
        personality((unsigned)current | ADDR_NO_RANDOMIZE);
}

_Noreturn static void exec_worker(char *program, pid_t parent, int request, int reports, int output)
{
    /* A group of its own keeps the terminal's Ctrl-C from it, and lets it be killed with its
     * children. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    hand_over(request, reports);
    if (getppid() == parent)
        execv(program, (char *const[]){program, NULL});
    _exit(127);
}

bool kerf_worker_debug(const char *lane, kerf_request *request, kerf_error *error)
{
    if (kerf_lane_named(lane)->emulated)
        return kerf_fail(
            error, "--debug does not reach into the emulator; debug what 'kerf repro' writes");
    char *program = kerf_home_path("%s/kerf-worker", lane);
    const int input = new_request_file();
    write_request(input, request);
    hand_over(input, open("/dev/null", O_WRONLY | O_CLOEXEC));
    setenv("ASAN_OPTIONS", "abort_on_error=1:symbolize=1", 1);
    setenv("UBSAN_OPTIONS", "abort_on_error=1", 1);
    execlp("gdb", "gdb", "-q", "-ex", "tbreak kerf_debug_ready", "-ex", "run", "-ex",
           "tbreak *adapter", "-ex", "continue", program, NULL);
    free(program);
    return kerf_fail(error, "gdb: %s; get it with: sudo apt-get install gdb", strerror(errno));
}

/* Returns the file for its request, which it reads once that is closed, or -1 with errno set. */
static int launch(kerf_worker *worker, const char *lane)
{
    const pid_t parent = getpid();
    const int request = new_request_file();
    int ends[2] = {-1, -1};
    *worker = (kerf_worker){.pid = -1, .output = kerf_open_capture(MOST_OUTPUT_BYTES)};
    if (request >= 0 && lockf(request, F_LOCK, 0) == 0 && pipe2(ends, O_CLOEXEC) == 0)
        worker->pid = fork();
    if (worker->pid == 0) {
        fix_addresses_for(lane);
        exec_worker(kerf_home_path("%s/kerf-worker", lane), parent, request, ends[1],
                    worker->output);
    }
    const int cause = errno;
    worker->reports = ends[0];
    fcntl(worker->reports, F_SETFL, O_NONBLOCK);
    close(ends[1]);
    if (worker->pid > 0)
        return request;
    close(request);
    close(worker->reports);
    close(worker->output);
    worker->pid = 0;
    errno = cause;
    return -1;
}

void kerf_worker_start_early(const char *lane)
{
    waiting.lane = lane;
    waiting.request = launch(&waiting.worker, lane);
}

bool kerf_worker_start(kerf_worker *worker, const char *lane, kerf_request *request,
                       kerf_error *error)
{
    int file = waiting.request;
    if (waiting.worker.pid && request->job == KERF_FUZZ && kerf_same(lane, waiting.lane)) {
        *worker = waiting.worker;
        waiting.worker.pid = 0;
    } else {
        file = launch(worker, lane);
    }
    if (file < 0)
        return kerf_fail(error, "cannot start a worker: %s", strerror(errno));
    if (!write_request(file, request))
        kerf_error_set(&worker->problem, "cannot start a worker: %s", strerror(errno));
    close(file);
    worker->last_heard = kerf_now();
    worker->describes = request->job == KERF_DESCRIBE;
    worker->patience =
        worker->describes ? loading_patience : working_patience + 10 * request->timeout;
    return true;
}

static void take_messages(kerf_worker *worker, kerf_listener *listen, void *context)
{
    kerf_wire stream = kerf_wire_reader(worker->unread.data, worker->unread.size);
    kerf_message_type type;
    kerf_wire payload;
    while (kerf_message_take(&stream, &type, &payload)) {
        worker->done |= type == KERF_SAYS_DONE;
        if (type == KERF_SAYS_UNAVAILABLE || type == KERF_SAYS_BROKEN)
            KERF_WIRE_CHARS(&payload, worker->problem.text);
        else if (type != KERF_SAYS_DONE)
            listen(context, type, &payload);
    }
    worker->unread.size = (size_t)(stream.end - stream.at);
    memmove(worker->unread.data, stream.at, worker->unread.size);
}

bool kerf_worker_receive(kerf_worker *worker, kerf_listener *listen, void *context)
{
    char block[1 << 14];
    ssize_t got;
    while ((got = read(worker->reports, block, sizeof block)) > 0) {
        kerf_text_add(&worker->unread, block, (size_t)got);
        take_messages(worker, listen, context);
        worker->last_heard = kerf_now();
    }
    if (got != 0 && !worker->done && kerf_now() - worker->last_heard > worker->patience) {
        kerf_error_set(&worker->problem, "its worker was silent for %.0f s", worker->patience);
        return false;
    }
    return got != 0 && !worker->done;
}

static void describe_death(int status, kerf_text *output, kerf_error *error)
{
    if (strstr(kerf_text_string(output), "ThreadSanitizer: unexpected memory mapping")) {
        kerf_error_set(error, "ThreadSanitizer cannot start with the addresses that Linux chose; "
                              "give the container --security-opt seccomp=unconfined, or set "
                              "vm.mmap_rnd_bits to 28");
        return;
    }
    kerf_text line = {0};
    char *rest = output->data;
    for (const char *word; line.size < SHOWN_OUTPUT_BYTES && (word = strsep(&rest, " \t\n"));)
        if (word[strspn(word, "=")])
            kerf_text_item(&line, " ", "%s", word);
    if (WIFSIGNALED(status))
        kerf_error_set(error, "its worker died (%s)%s%s", strsignal(WTERMSIG(status)),
                       line.size ? ": " : "", kerf_text_string(&line));
    else
        kerf_error_set(error, "its worker ended with status %d%s%s", WEXITSTATUS(status),
                       line.size ? ": " : "", kerf_text_string(&line));
    kerf_text_free(&line);
}

bool kerf_worker_end(kerf_worker *worker, kerf_error *error)
{
    int status = 0;
    kerf_text output = {0};
    kill(-worker->pid, SIGKILL);
    kill(worker->pid, SIGKILL);
    /* One that has only described its target takes a while to go, and nothing depends on that. */
    static pid_t going;
    if (going)
        waitpid(going, NULL, 0);
    going = worker->done && worker->describes ? worker->pid : 0;
    while (!going && waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    worker->pid = 0;
    worker->killed = !worker->done && !worker->problem.text[0] && WIFSIGNALED(status) &&
                     WTERMSIG(status) == SIGKILL;
    close(worker->reports);
    kerf_close_capture(worker->output, &output);
    if (worker->problem.text[0])
        *error = worker->problem;
    else if (!worker->done)
        describe_death(status, &output, error);
    kerf_text_free(&output);
    kerf_text_free(&worker->unread);
    return worker->done && !worker->problem.text[0];
}

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
    (void)number;
    interrupted = true;
}

void kerf_workers_end_on_interrupt(void)
{
    const struct sigaction once = {.sa_handler = note_interrupt,
                                   .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
}

bool kerf_workers_interrupted(void)
{
    return interrupted;
}

bool kerf_worker_run(const char *lane, kerf_request *request, kerf_listener *listen, void *context,
                     kerf_error *error)
{
    kerf_worker worker;
    if (!kerf_worker_start(&worker, lane, request, error))
        return false;
    const double start = worker.last_heard;
    while (kerf_worker_receive(&worker, listen, context)) {
        /* Until it has spoken, it may not be ready for the signal. */
        if (interrupted && worker.last_heard != start)
            kill(worker.pid, SIGTERM);
        poll(&(struct pollfd){.fd = worker.reports, .events = POLLIN}, 1, 1000);
    }
    return kerf_worker_end(&worker, error);
}
