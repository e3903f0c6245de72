#include "harness/worker/repro.h"

#include "harness/base/cpu.h"
#include "harness/case/describe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A repro has no way to leave out time in which the machine was busy, so it waits longer. */
static const double least_seconds = 10;
static const double seconds_per_work = 200e-9;

static const char *describe(const kerf_repro *repro, const kerf_case *it, const kerf_result *result)
{
    const kerf_library_info *info = &repro->target->info;
    kerf_text text = {0};
    kerf_text_printf(&text, "%s of %s ", repro->kernel->kernel->name, info->name);
    if (repro->facts.fails)
        kerf_text_printf(&text, "fails (%s): %s\n", result->kind, result->summary.data);
    else
        kerf_text_printf(&text, "passes this case.\n");
    kerf_text_printf(&text, "%s ", it->op->name);
    kerf_describe_dtypes(it->dtype, it->out_dtype, &text);
    kerf_text_printf(&text, ", ");
    kerf_describe_case(it, &text);
    kerf_text_printf(&text, "\nSeen with %s%sinstruction set %s, on %s.\n", info->version,
                     info->version[0] ? ", " : "", info->isa, kerf_cpu_name());
    for (char *at = text.data; *at; at++)
        if (*at != '\n' && (*at < ' ' || *at > '~' || *at == '\\'))
            *at = '?';
    return text.data;
}

static void add_comment(const char *lines, kerf_text *text)
{
    enum { WIDTH = 97 };
    for (const char *line = lines; *line;) {
        size_t length = strcspn(line, "\n");
        const char *space = length > WIDTH ? memrchr(line, ' ', WIDTH + 1) : NULL;
        length = space ? (size_t)(space - line) : length;
        kerf_text_printf(text, "// %.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
}

static void choose_features(kerf_repro *repro)
{
    static const char *const names[KERF_PART_END] = {[KERF_PART_START] = "start",
                                                     [KERF_PART_CREATE] = "create",
                                                     [KERF_PART_DESTROY] = "destroy",
                                                     [KERF_PART_ENVIRONMENT] = "environment"};
    const kerf_contract *contract = &repro->kernel->arithmetic.contract;
    for (int part = 0; part < KERF_PART_END; part++) {
        const char *text = kerf_text_string(&repro->parts[part]);
        kerf_repro_feature(repro, names[part], names[part] && *text);
        kerf_repro_feature(repro, "allocator", strstr(text, "guarded_") != NULL);
    }
    kerf_repro_feature(repro, repro->facts.fails ? kerf_kind_names[repro->facts.kind] : "passing",
                       true);
    kerf_repro_feature(repro, "asan", strstr(kerf_text_string(&repro->sanitizers), "address"));
    kerf_repro_feature(repro, "coverage", repro->coverage_stubs.size && !repro->sanitizers.size);
    kerf_repro_feature(repro, "poison-gaps", !contract->reads_gaps && !contract->overread_bytes);
}

static bool write_c(kerf_repro *repro, kerf_text *program, kerf_error *error)
{
    const kerf_case *it = repro->call.it;
    kerf_text functions = {0};
    kerf_text data = {0};
    kerf_text settings = {0};
    kerf_repro_build_line(repro, program);
    add_comment(repro->facts.about, program);
    kerf_repro_function(repro, "start_library", KERF_PART_START, false, &functions);
    kerf_repro_function(repro, "create_operator", KERF_PART_CREATE, true, &functions);
    kerf_repro_function(repro, "run_kernel", KERF_PART_RUN, true, &functions);
    kerf_repro_function(repro, "destroy_operator", KERF_PART_DESTROY, false, &functions);
    kerf_repro_data(repro, &data);
    choose_features(repro);
    kerf_text_printf(&settings, "enum { HUNG_AFTER_SECONDS = %.0f, MAY_READ_PAST = %u };\n",
                     repro->facts.seconds, repro->kernel->arithmetic.contract.overread_bytes);
    if (strstr(repro->features.data, " allocator "))
        kerf_text_printf(&settings, "static const int heap_guard = %s;\n",
                         it->heap == KERF_AT_START ? "BEFORE" : "AFTER");
    const kerf_insert inserts[] = {{"head", &repro->parts[KERF_PART_HEAD]},
                                   {"environment", &repro->parts[KERF_PART_ENVIRONMENT]},
                                   {"functions", &functions},
                                   {"coverage", &repro->coverage_stubs},
                                   {"data", &data},
                                   {"settings", &settings},
                                   {0}};
    return kerf_repro_frame(repro, "program.c.in", inserts, program, error);
}

static bool write_program(kerf_repro *repro, const kerf_case *it, kerf_result *result,
                          kerf_error *error)
{
    const kerf_kernel *kernel = repro->kernel->kernel;
    const char *variable = repro->target->isa_variable;
    const char *value = variable ? getenv(variable) : NULL;
    repro->facts.about = describe(repro, it, result);
    if (!kerf_repro_stage(repro, it, error))
        return false;
    repro->facts.seconds = fmax(least_seconds, 2 * repro->request->timeout) +
                           seconds_per_work * (double)repro->geometry.work;
    (kernel->repro ? kernel->repro : kerf_repro_through_plugin)(&repro->call, repro);
    repro->facts.seconds += repro->call.progress->extra_seconds;
    if (repro->problem.text[0])
        return kerf_fail(error, "its repro function: %s", repro->problem.text);
    if (value && *value)
        kerf_repro_environment(repro, variable, value);
    kerf_text_clear(&result->report);
    if (repro->parts[KERF_PART_SCRIPT].size == 0)
        return write_c(repro, &result->report, error);
    result->report = repro->parts[KERF_PART_SCRIPT];
    return true;
}

static void send(kerf_result *result, const char *problem)
{
    if (problem) {
        result->state = KERF_RESULT_NOT_RUN;
        kerf_text_clear(&result->summary);
        kerf_text_printf(&result->summary, "%s", problem);
    }
    kerf_wire_result(kerf_message_begin(KERF_SAYS_RESULT), result);
    kerf_message_send();
}

void kerf_send_repro(const kerf_request *request, const kerf_loaded *target,
                     const kerf_runnable *kernel, const kerf_case *it, const kerf_verdict *verdict,
                     kerf_result *result)
{
    static kerf_repro repro;
    kerf_progress *progress = kerf_map_zeros(sizeof *progress, true);
    repro = (kerf_repro){request,
                         target,
                         kernel,
                         verdict,
                         .facts = {.file = request->scratch,
                                   .library = request->library[0] ? request->library : NULL,
                                   .isa = target->info.isa,
                                   .fails = verdict->outcome == KERF_FAILED,
                                   .kind = verdict->signature.kind,
                                   .steps = 1,
                                   .threads = 1},
                         .call = {.kernel = kernel->kernel, .progress = progress}};
    int status = -1;
    const pid_t child = fork();
    if (child == 0) {
        kerf_error error;
        send(result, write_program(&repro, it, result, &error) ? NULL : error.text);
        _exit(0);
    }
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status != 0)
        send(result, progress->verdict.outcome == KERF_MISUSE ? progress->verdict.note
                                                              : "its repro function died");
}
