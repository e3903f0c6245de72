#include "harness/cli/command.h"

#include "harness/base/cpu.h"
#include "harness/supervisor/home.h"

#include <inttypes.h>
#include <stdio.h>

static void print_check(bool good, const char *name, const char *remark)
{
    printf("  %-8s %-*s%s\n", good ? "ok" : "not run", *remark ? 12 : 0, name, remark);
}

static void print_program(const char *name, bool present, const char *without, const char *package)
{
    kerf_error remedy;
    kerf_error_set(&remedy, "%s; get it with: sudo apt-get install %s", without, package);
    print_check(present, name, present ? "" : remedy.text);
}

/* One line for the instruction sets that can run, and one for each reason that others cannot. */
static void print_isas(const kerf_entry *entry)
{
    const char *isas[KERF_MOST_ISAS];
    bool printed[KERF_MOST_ISAS] = {false};
    const size_t count = kerf_entry_isas(entry, isas);
    for (size_t turn = 0; turn <= count; turn++) {
        const char *reason = turn == 0 ? NULL : kerf_entry_obstacle(entry, isas[turn - 1]);
        kerf_text names = {0};
        for (size_t i = 0; i < count; i++) {
            const char *obstacle = kerf_entry_obstacle(entry, isas[i]);
            if (!printed[i] && kerf_same(obstacle ? obstacle : "", reason ? reason : "")) {
                kerf_text_item(&names, ", ", "%s", isas[i]);
                printed[i] = true;
            }
        }
        if (names.size > 0)
            printf("%23s%s %s%s%s\n", "", reason ? "not on" : "on", names.data, reason ? ": " : "",
                   reason ? reason : "");
        kerf_text_free(&names);
    }
}

static void print_target(const kerf_entry *entry)
{
    kerf_error remark;
    if (entry->info.needs_path && !entry->library[0]) {
        kerf_error_set(&remark, "%s, as --target %s:PATH", entry->info.summary, entry->info.name);
        print_check(true, entry->info.name, remark.text);
        return;
    }
    kerf_error_set(&remark, "%s%s%zu kernels", entry->info.version,
                   entry->info.version[0] ? ", " : "", entry->info.kernel_count);
    print_check(entry->loaded, entry->info.name, entry->loaded ? remark.text : entry->problem.text);
    if (entry->loaded)
        print_isas(entry);
}

static kerf_exit run(const kerf_arguments *arguments, kerf_error *error)
{
    kerf_catalog catalog = {0};
    if (!kerf_catalog_from_flags(arguments, &catalog, error) ||
        !kerf_add_targets(arguments, &catalog, true, error)) {
        kerf_catalog_free(&catalog);
        return KERF_EXIT_BAD_INPUT;
    }
    printf("kerf %s on %s, %" PRId64 " cores\n\ntargets\n", KERF_VERSION, kerf_cpu_name(),
           kerf_available_cores());
    for (size_t i = 0; i < catalog.count; i++)
        print_target(&catalog.entries[i]);
    kerf_catalog_free(&catalog);

    printf("\nengines\n");
    print_check(true, "sweep", "");
    print_check(true, "libfuzzer", "");
    print_program("afl", kerf_have_program("afl-fuzz"), "afl-fuzz is not on the PATH", "afl++");

    printf("\nlanes\n");
    for (const char *const *lane = kerf_lane_names; *lane; lane++) {
        kerf_error reason = {""};
        const bool built = kerf_lane_is_built(*lane, &reason);
        print_check(built, *lane, reason.text);
    }
    printf("\nreports\n");
    print_program("symbolizer",
                  kerf_have_program("llvm-symbolizer") || kerf_have_program("addr2line"),
                  "stacks will have no names", "llvm");
    return KERF_EXIT_CLEAN;
}

const kerf_command kerf_doctor_command = {
    .name = "doctor",
    .summary = "what runs on this machine, and how to get the rest",
    .details =
        "Loads each target, and lists the instruction sets, engines and lanes that can run.\n",
    .flags = KERF_TAKES(TARGET) | KERF_TAKES(LIBRARY) | KERF_TAKES(DIR),
    .run = run,
};
