/* A call as source. It declares the function itself, since no one header suits all libraries. */
#include "kerf/repro.h"
#include "targets/support/cblas/call.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LINE_SIZE = 512 };

typedef struct {
    const cblas_function *function;
    const char *integer, *real;
    int parts;
    char types[LINE_SIZE], arguments[LINE_SIZE];
} source;

__attribute__((format(printf, 3, 4))) static void add(source *s, const char *type,
                                                      const char *format, ...)
{
    char argument[LINE_SIZE / 4];
    va_list values;
    va_start(values, format);
    vsnprintf(argument, sizeof argument, format, values);
    va_end(values);
    const char *comma = s->types[0] ? ", " : "";
    const size_t types = strlen(s->types);
    const size_t arguments = strlen(s->arguments);
    snprintf(s->types + types, LINE_SIZE - types, "%s%s", comma, type);
    snprintf(s->arguments + arguments, LINE_SIZE - arguments, "%s%s", comma, argument);
}

static void add_word(source *s, const kerf_call *call, const cblas_word *word)
{
    if (word->kind == CBLAS_CHOICE) {
        add(s, "int", "%" PRId64 " /* %s */", cblas_integer(call, word),
            word->enumerators[kerf_int(call, word->name)].name);
    } else if (word->kind == CBLAS_SCALAR && s->parts == 2) {
        add(s, "const void *", "(%s[]){{%s}, {%s}}", s->real, word->name, word->detail);
    } else if (word->kind == CBLAS_SCALAR || word->kind == CBLAS_REAL) {
        add(s, s->real, word->name ? "{%s}" : "0", word->name);
    } else {
        const int64_t lowest =
            word->kind == CBLAS_VECTOR ? cblas_lowest(kerf_tensor_of(call, word->name)) : 0;
        if (word->kind != CBLAS_SIZE)
            add(s, "void *", lowest ? "%s - %" PRId64 : "%s", word->name, -lowest * s->parts);
        if (word->kind != CBLAS_ADDRESS)
            add(s, s->integer, "%" PRId64, cblas_integer(call, word));
    }
}

static void write_pool(const kerf_call *call, const cblas_build *build, kerf_repro *repro)
{
    if (build->set_openblas_threads) {
        kerf_repro_environment(repro, "OPENBLAS_NUM_THREADS", "1");
        if (kerf_pool_threads(call) > 1) {
            kerf_repro_head(repro, "void %sopenblas_set_num_threads%s(int);", build->prefix,
                            build->suffix);
            kerf_repro_start(repro, "%sopenblas_set_num_threads%s(%d);", build->prefix,
                             build->suffix, kerf_pool_threads(call));
        }
    } else if (build->set_blis_threads && kerf_pool_threads(call) > 1) {
        kerf_repro_head(repro, "void bli_thread_set_num_threads(intptr_t);");
        kerf_repro_run(repro, "bli_thread_set_num_threads(%d);", kerf_pool_threads(call));
    }
}

void cblas_repro(const kerf_call *call, kerf_repro *repro)
{
    const cblas_function *function = kerf_context(call);
    const cblas_build *build = function->build;
    const kerf_format *format = kerf_format_of(function->dtype);
    source s = {function, build->wide ? "int64_t" : "int",
                format->scalar == KERF_F32 ? "float" : "double", format->parts};
    for (const cblas_word *const *word = function->routine->words; *word; word++)
        add_word(&s, call, *word);
    const cblas_result result = function->routine->result;
    const char *const returned[] = {[CBLAS_RETURNS_NOTHING] = "void",
                                    [CBLAS_RETURNS_REAL] = s.real,
                                    [CBLAS_RETURNS_DOUBLE] = "double",
                                    [CBLAS_RETURNS_INDEX] = s.integer};
    kerf_repro_library(repro, build->link_flag);
    kerf_repro_head(repro, "%s %s%s%s(%s);", returned[result], build->prefix, function->name,
                    build->suffix, s.types);
    write_pool(call, build, repro);
    kerf_repro_run(repro, "%s%s%s%s(%s);",
                   result == CBLAS_RETURNS_NOTHING ? "" : "result[0] = ", build->prefix,
                   function->name, build->suffix, s.arguments);
    if (result == CBLAS_RETURNS_REAL && s.parts == 2)
        kerf_repro_run(repro, "result[1] = 0;");
}
