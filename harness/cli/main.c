/* kerf: the program that users run. It loads no kernel. */
#include "harness/cli/command.h"

#include "base/suggest.h"

#include <stdio.h>

static const kerf_command *const commands[] = {
#define COMMAND(name) &kerf_##name##_command,
#include "harness/cli/commands.def"
#undef COMMAND
    NULL};

static void print_overview(FILE *to)
{
    fprintf(to, "kerf runs tensor kernels beside slow, plainly right references, and keeps what "
                "differs.\n\nusage: kerf COMMAND [FLAG]...\n\n");
    for (const kerf_command *const *command = commands; *command; command++)
        fprintf(to, "  %-8s %s\n", (*command)->name, (*command)->summary);
    fprintf(to, "\nStart with 'kerf run'. 'kerf COMMAND --help' says more.\n");
}

static const kerf_command *find_command(const char *name, kerf_error *error)
{
    kerf_suggestion suggestion = {.typed = name};
    for (const kerf_command *const *command = commands; *command; command++) {
        if (kerf_same((*command)->name, name))
            return *command;
        kerf_suggest(&suggestion, (*command)->name);
    }
    if (name[0] == '-') {
        suggestion.nearest = NULL;
        kerf_suggest(&suggestion, "--help");
        kerf_suggest(&suggestion, "--version");
    }
    kerf_error_unknown(error, name[0] == '-' ? "flag" : "command", &suggestion);
    return NULL;
}

static kerf_exit dispatch(char **words, kerf_error *error)
{
    if (!words[0]) {
        print_overview(stderr);
        return KERF_EXIT_BAD_INPUT;
    }
    if (kerf_same(words[0], "--version")) {
        puts("kerf " KERF_VERSION);
        return KERF_EXIT_CLEAN;
    }
    const bool help =
        kerf_index_of((const char *const[]){"help", "--help", "-h", NULL}, words[0]) >= 0;
    if (help && !words[1]) {
        print_overview(stdout);
        return KERF_EXIT_CLEAN;
    }
    const kerf_command *command = find_command(words[help], error);
    kerf_arguments arguments = {.help = help};
    kerf_exit status = KERF_EXIT_CLEAN;
    if (!command || (!help && !kerf_parse_arguments(command, words + 1, &arguments, error)))
        status = KERF_EXIT_BAD_INPUT;
    else if (arguments.help)
        kerf_print_help(command);
    else
        status = command->run(&arguments, error);
    kerf_arguments_free(&arguments);
    return status;
}

int main(int count, char **words)
{
    kerf_error error = {""};
    setvbuf(stdout, NULL, _IOLBF, 0);
    const kerf_exit status = dispatch(words + (count > 0), &error);
    if (status > KERF_EXIT_FINDINGS && error.text[0])
        fprintf(stderr, "kerf: %s\n", error.text);
    return (int)status;
}
