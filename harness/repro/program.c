/* Puts a repro in C together, from the lines and tensors of each step. */
#include "harness/repro/repro.h"

#include "harness/case/schedule.h"
#include "harness/memory/canary.h"

#include <inttypes.h>
#include <string.h>

enum { LEAKING_CALLS = 128 };

/* The program lists the tensors of the case's own call first, then those of each other step. */
static struct {
    kerf_text functions, calls;
    kerf_text fields[KERF_BANKS][KERF_MAX_TENSORS]; /* empty for a tensor that has no memory */
    int64_t room[KERF_MAX_TENSORS];
} program;

static int own_step(const kerf_repro *repro)
{
    return repro->it->schedule.others;
}

static bool has_memory(const kerf_repro *repro, int step, int tensor)
{
    const kerf_case *it = repro->it;
    return !(it->in_place >= 0 && tensor == kerf_first_output(it->op)) &&
           (step == own_step(repro) || it->schedule.same_buffers ||
            !(kerf_schedule_shared(&repro->kernel->domain, it) >> tensor & 1));
}

static int place_in_list(const kerf_repro *repro, int step, int tensor)
{
    const kerf_case *it = repro->it;
    const int steps = own_step(repro) + 1;
    tensor = it->in_place >= 0 && tensor == kerf_first_output(it->op) ? it->in_place : tensor;
    step = has_memory(repro, step, tensor) ? step : own_step(repro);
    int place = 0;
    for (int other = own_step(repro);; other = (other + 1) % steps) {
        for (int i = 0; i < (other == step ? tensor : kerf_tensor_count(it->op)); i++)
            place += has_memory(repro, other, i);
        if (other == step)
            return place;
    }
}

int kerf_repro_memory_of(const kerf_repro *repro, int tensor)
{
    return place_in_list(repro, repro->facts.step, tensor);
}

static void add_body(const kerf_text *lines, kerf_text *text)
{
    for (const char *line = kerf_text_string(lines); *line; line += strcspn(line, "\n") + 1)
        kerf_text_printf(text, "%s%.*s\n", *line == '\n' ? "" : "    ", (int)strcspn(line, "\n"),
                         line);
    kerf_text_printf(text, "    return DONE;\n}\n");
}

static void add_function(kerf_repro *repro, const char *name, kerf_repro_part part)
{
    const kerf_op *op = repro->it->op;
    const int step = repro->facts.step;
    kerf_text *lines = &repro->parts[part];
    const bool needed = part == KERF_PART_RUN || step == 0 || repro->facts.own_operators;
    const char *whole = own_step(repro) > 0 ? kerf_format_string("%s_%d", name, step) : name;
    if (needed && lines->size > 0) {
        kerf_text_printf(&program.functions, "\nstatic int %s(void *const *memory)\n{\n", whole);
        for (int i = 0; part != KERF_PART_DESTROY && !op->is_check && op->tensors[i].name; i++)
            if (kerf_c_mentions(lines->data, op->tensors[i].name))
                kerf_text_printf(&program.functions, "    %s *%s = memory[%d];\n",
                                 kerf_c_type(repro->geometry.tensors[i].dtype), op->tensors[i].name,
                                 place_in_list(repro, step, i));
        add_body(lines, &program.functions);
    }
    kerf_text_printf(&program.calls, "%s%s%s", part == KERF_PART_CREATE ? "    {" : ", ",
                     needed && lines->size > 0 ? whole : "NULL",
                     part == KERF_PART_DESTROY ? "},\n" : "");
    kerf_text_clear(lines);
}

void kerf_repro_add_step(kerf_repro *repro)
{
    const int step = repro->facts.step;
    if (step == 0 && repro->parts[KERF_PART_START].size > 0) {
        kerf_repro_feature(repro, "start", true);
        kerf_text_printf(&program.functions, "\nstatic int start_library(void)\n{\n");
        add_body(&repro->parts[KERF_PART_START], &program.functions);
    }
    add_function(repro, "create_operator", KERF_PART_CREATE);
    add_function(repro, "run_kernel", KERF_PART_RUN);
    add_function(repro, "destroy_operator", KERF_PART_DESTROY);
    for (int i = 0; i < repro->geometry.count; i++) {
        const int64_t size = (int64_t)kerf_format_of(repro->geometry.tensors[i].dtype)->size;
        program.room[i] = kerf_max(program.room[i], repro->geometry.span[i] * size +
                                                        (int64_t)repro->tensors[i].spare);
        if (has_memory(repro, step, i))
            kerf_repro_data(repro, i, &program.fields[step][i]);
    }
}

static void list_tensors(const kerf_repro *repro, kerf_text *text)
{
    const int own = own_step(repro);
    for (int turn = 0; turn <= own; turn++) {
        const int step = (turn + own) % (own + 1);
        for (int i = 0; i < KERF_MAX_TENSORS; i++) {
            if (program.fields[step][i].size == 0)
                continue;
            kerf_text_printf(text, "    {%s", program.fields[step][i].data);
            if (own > 0)
                kerf_text_printf(text, ",\n     .call = %d", step);
            if (repro->it->schedule.same_buffers && step == own)
                kerf_text_printf(text, ", .room = %" PRId64, program.room[i]);
            else if (repro->it->schedule.same_buffers)
                kerf_text_printf(text, ", .over = &placed[%d]", place_in_list(repro, own, i));
            kerf_text_printf(text, "},\n");
        }
    }
}

static bool is_kind(const kerf_repro *repro, kerf_kind kind)
{
    return repro->facts.fails && repro->facts.kind == kind;
}

static void choose_features(kerf_repro *repro)
{
    const kerf_contract *contract = &repro->kernel->arithmetic.contract;
    const kerf_schedule *schedule = &repro->it->schedule;
    const kerf_failure *failure = repro->failure;
    const char *sanitizers = kerf_text_string(&repro->sanitizers);
    const bool threads = schedule->mode == KERF_THREADED;
    const bool pauses = threads && schedule->pause_at >= 0 && !contract->own_heap;
    const bool needs_luck = repro->facts.fails && (failure->flaky || (threads && !pauses));
    const bool garbage = failure->reads_garbage || is_kind(repro, KERF_NONDETERMINISTIC);
    const bool guards_malloc =
        (failure->needs_guarded_malloc || garbage || is_kind(repro, KERF_LEAK)) &&
        !contract->own_heap && !strstr(sanitizers, "thread");
    const bool by_abort = repro->facts.invalid && contract->aborts_on_invalid;
    const struct {
        const char *name;
        bool holds;
    } features[] = {
        {kerf_kind_names[repro->facts.kind], repro->facts.fails},
        {"environment", repro->parts[KERF_PART_ENVIRONMENT].size > 0},
        {"allocator", guards_malloc || strstr(program.functions.data, "guarded_") ||
                          strstr(kerf_text_string(&repro->parts[KERF_PART_HEAD]), "guarded_")},
        {"malloc", guards_malloc},
        {"garbage", garbage},
        {"asan", strstr(sanitizers, "address")},
        {"coverage", repro->coverage_stubs.size > 0 && !*sanitizers},
        {"watched-counters", repro->coverage_stubs.size > 0 && strstr(sanitizers, "thread")},
        {"poison-gaps", !contract->reads_gaps && contract->overread_bytes == 0},
        {"tags", kerf_untagged(repro->geometry.tensors[0].data) !=
                     (uintptr_t)repro->geometry.tensors[0].data},
        {"turns", schedule->mode != KERF_ONCE || is_kind(repro, KERF_LEAK)},
        {"several", own_step(repro) > 0},
        {"one-operator", !repro->facts.own_operators},
        {"same-buffers", schedule->same_buffers},
        {"threads", threads},
        {"pauses", pauses},
        {"cold", schedule->cold},
        {"repeats", needs_luck && !schedule->cold},
        {"restarts", needs_luck && schedule->cold},
        {"invalid", repro->facts.invalid},
        {"forks", by_abort || is_kind(repro, KERF_ABORT)},
        {"refuses-by-abort", by_abort},
        {"must-run", !repro->facts.fails || is_kind(repro, KERF_REJECTED_VALID) ||
                         (repro->kernel->kernel->validates && is_kind(repro, KERF_STATE))}};
    for (size_t i = 0; i < KERF_COUNT_OF(features); i++)
        kerf_repro_feature(repro, features[i].name, features[i].holds);
}

static void write_settings(const kerf_repro *repro, kerf_text *text)
{
    const kerf_case *it = repro->it;
    const bool roomy = KERF_ROOMY && !strstr(kerf_text_string(&repro->sanitizers), "thread");
    const int turns =
        is_kind(repro, KERF_LEAK) ? LEAKING_CALLS : repro->facts.steps + (repro->facts.threads > 1);
    kerf_text_printf(text, "enum { HUNG_AFTER_SECONDS = %.0f, MAY_READ_PAST = %u };\n",
                     repro->facts.seconds, repro->kernel->arithmetic.contract.overread_bytes);
    kerf_text_printf(text, "static const size_t guard_bytes = (size_t)1 << %d;\n",
                     it->huge ? 36
                     : roomy  ? 30
                              : 18);
    if (kerf_repro_has(repro, "turns"))
        kerf_text_printf(text,
                         "enum { CALLS = %d, TURNS = %d }; /* which take the calls in order */\n",
                         own_step(repro) + 1, turns);
    if (kerf_repro_has(repro, "pauses"))
        kerf_text_printf(text, "enum { PAUSE_AT = %d };\n",
                         place_in_list(repro, own_step(repro), it->schedule.pause_at));
    if (kerf_repro_has(repro, "allocator"))
        kerf_text_printf(text, "enum { HEAP_GUARD = %s, HEAP_SPARE = %d };\n",
                         it->heap == KERF_AT_START ? "BEFORE" : "AFTER", (int)it->heap_offset);
    if (kerf_repro_has(repro, "allocator") || kerf_repro_has(repro, "garbage"))
        kerf_text_printf(text,
                         "static uint32_t garbage = 0x%" PRIx64 "; /* in memory that is new */\n",
                         kerf_canary_bits(it->canary, KERF_F32, KERF_MAX_TENSORS));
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

bool kerf_repro_write_program(kerf_repro *repro, kerf_text *text, kerf_error *error)
{
    kerf_text data = {0};
    kerf_text settings = {0};
    kerf_text_printf(
        &program.functions,
        "\nstatic const struct {\n"
        "    int (*create)(void *const *), (*run)(void *const *), (*destroy)(void *const *);\n"
        "} calls[] = {\n%s};\n",
        program.calls.data);
    choose_features(repro);
    list_tensors(repro, &data);
    write_settings(repro, &settings);
    kerf_repro_build_line(repro, text);
    add_comment(repro->facts.about, text);
    const kerf_insert inserts[] = {{"check", &repro->parts[KERF_PART_CHECK]},
                                   {"head", &repro->parts[KERF_PART_HEAD]},
                                   {"environment", &repro->parts[KERF_PART_ENVIRONMENT]},
                                   {"functions", &program.functions},
                                   {"coverage", &repro->coverage_stubs},
                                   {"data", &data},
                                   {"settings", &settings},
                                   {0}};
    return kerf_repro_frame(repro, "program.c.in", inserts, text, error);
}
