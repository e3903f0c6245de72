#include "targets/support/python/embed.h"

#include "targets/support/python/describe.h"
#include "targets/support/python/interpreter.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Python keeps every string that it puts here. */
typedef struct {
    const char *name, *op, *dtype, *out_dtype, *takes, *layouts, *validates;
    char *contract; /* lines: a key, its value, and so on */
} offer;

/* host.py has the same two structs. */
static struct {
    /* To Python. */
    const char *home, *module, *path, *wanted_isa, *ops;
    bool describing;
    /* From Python. */
    const char *name, *version, *isa, *error;
    const offer *offers;
    size_t count;
    int (*run)(size_t kernel, const kerf_call *call, const char *description);
    const char *(*script)(size_t kernel, const char *description);
} bridge;

typedef struct {
    size_t number;
    const kerf_op *op;
} context;

static kerf_status run(const kerf_call *call)
{
    const context *kernel = kerf_context(call);
    char *description = python_describe_call(kernel->op, call, NULL);
    const int status = bridge.run(kernel->number, call, description);
    free(description);
    return (kerf_status)status;
}

static void write_repro(const kerf_call *call, kerf_repro *repro)
{
    const context *kernel = kerf_context(call);
    char *description = python_describe_call(kernel->op, call, repro);
    kerf_repro_script(repro, "%s", bridge.script(kernel->number, description));
    free(description);
}

/* Returns NULL, or what is wrong. */
static const char *set_clauses(const offer *it, kerf_contract *contract)
{
    static char message[512];
    char *rest = it->contract;
    const char *problem = NULL;
    for (const char *key; !problem && (key = strsep(&rest, "\n")) && rest;)
        problem = kerf_contract_set(contract, key, strsep(&rest, "\n"));
    if (problem)
        snprintf(message, sizeof message, "kernel %s: %s", it->name, problem);
    return problem ? message : NULL;
}

static bool take_offers(kerf_library *library)
{
    static kerf_kernel *kernels;
    static context *contexts;
    kernels = calloc(bridge.count + 1, sizeof *kernels);
    contexts = calloc(bridge.count + 1, sizeof *contexts);
    if (!kernels || !contexts)
        return false;
    for (size_t i = 0; i < bridge.count; i++) {
        const offer *it = &bridge.offers[i];
        contexts[i] = (context){i, kerf_op_named(it->op)};
        kernels[i] = (kerf_kernel){.name = it->name,
                                   .op = it->op,
                                   .dtype = kerf_dtype_named(it->dtype),
                                   .out_dtype = kerf_dtype_named(it->out_dtype),
                                   .takes = it->takes,
                                   .layouts = it->layouts,
                                   .validates = *it->validates ? it->validates : NULL,
                                   .run = run,
                                   .repro = write_repro,
                                   .context = &contexts[i]};
        library->error = set_clauses(it, &kernels[i].contract);
        if (library->error)
            return false;
    }
    library->kernels = kernels;
    library->kernel_count = bridge.count;
    library->version = bridge.version;
    library->isa = bridge.isa;
    return true;
}

bool python_open(kerf_library *library, const char *python, const char *module, const char *package)
{
    bridge.home = python_home();
    bridge.module = module;
    bridge.path = library->wanted_path;
    bridge.wanted_isa = library->wanted_isa;
    bridge.ops = python_describe_ops();
    bridge.describing = library->describing;
    char code[256];
    snprintf(code, sizeof code,
             "import ctypes, os, sys\n"
             "bridge = %" PRIuPTR "\n"
             "sys.path.insert(0, os.fsdecode(ctypes.c_char_p.from_address(bridge).value))\n"
             "import kerf.host\n"
             "kerf.host.start(bridge)\n",
             (uintptr_t)&bridge);
    const char *problem = python_start(python, package, code);
    library->name = bridge.name ? bridge.name : library->name;
    library->error = problem ? problem : bridge.error;
    return !library->error && take_offers(library);
}
