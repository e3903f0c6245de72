/* The libFuzzer harness that a kernel usually gets, for comparison with kerf: sizes and values from
 * raw bytes, memory from malloc under ASan and UBSan, and rtol 1e-4 against a reference, which here
 * is the twin. It stands in for kerf's worker, so it defines what a plugin calls.
 *
 *     PAIR=build/lib/kerf/asan/targets/zoo/NAME plain-fuzzer [libFuzzer's flags]
 *
 * With SHOW_ELEMENTS set it prints the size of each case. */
#include "bench/zoo_tools/raw_case.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct kerf_call {
    const kerf_kernel *kernel;
    const kerf_case *it;
    kerf_tensor tensors[KERF_MAX_TENSORS];
    void *blocks[KERF_MAX_TENSORS];
    void *instance;
};

const kerf_tensor *kerf_tensor_of(const kerf_call *call, const char *name)
{
    return &call->tensors[kerf_tensor_index(call->it->op, name)];
}

void *kerf_data(const kerf_call *call, const char *name)
{
    return kerf_tensor_of(call, name)->data;
}

const int64_t *kerf_ints(const kerf_call *call, const char *name)
{
    return call->it->params[kerf_param_index(call->it->op, name)].at;
}

int64_t kerf_int(const kerf_call *call, const char *name)
{
    return kerf_ints(call, name)[0];
}

double kerf_scalar(const kerf_call *call, const char *name)
{
    return call->it->params[kerf_param_index(call->it->op, name)].real;
}

bool kerf_is(const kerf_call *call, const char *name, const char *choice)
{
    const kerf_param *param = &call->it->op->params[kerf_param_index(call->it->op, name)];
    return kerf_same(param->choices[kerf_int(call, name)], choice);
}

const void *kerf_context(const kerf_call *call)
{
    return call->kernel->context;
}

void *kerf_instance(const kerf_call *call)
{
    return call->instance;
}

int kerf_pool_threads(const kerf_call *call)
{
    (void)call;
    return 1;
}

void kerf_allow_seconds(const kerf_call *call, double seconds)
{
    (void)call, (void)seconds;
}

kerf_status kerf_fault(const kerf_call *call, kerf_kind kind, const char *subject, const char *note)
{
    (void)call, (void)kind, (void)subject, (void)note;
    return KERF_FAULTED;
}

static kerf_library tested, trusted;
static kerf_domain *domains;
static bool show_elements;

static kerf_library load(const char *suffix)
{
    char *path = kerf_format_string("%s%s", getenv("PAIR"), suffix);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const kerf_target *target = handle ? dlsym(handle, "kerf_plugin") : NULL;
    if (!target) {
        fprintf(stderr, "%s\n", dlerror());
        exit(2);
    }
    free(path);
    kerf_library library = {.kernels = target->kernels, .kernel_count = target->kernel_count};
    if (target->open && !target->open(&library))
        exit(2);
    return library;
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    kerf_error error;
    tested = load(".so");
    trusted = load("-fixed.so");
    show_elements = getenv("SHOW_ELEMENTS") != NULL;
    domains = kerf_new(tested.kernel_count, sizeof *domains);
    for (size_t i = 0; i < tested.kernel_count; i++)
        if (!kerf_domain_of_kernel(&tested.kernels[i], &tested.kernels[i].contract, &domains[i],
                                   &error))
            exit(2);
    return 0;
}

static char *element_at(const kerf_tensor *tensor, const int64_t *index)
{
    return (char *)tensor->data +
           kerf_offset(tensor, index) * (int64_t)kerf_format_of(tensor->dtype)->size;
}

static void fill(const kerf_call *call, int which, raw_reader *raw)
{
    const kerf_tensor *tensor = &call->tensors[which];
    const kerf_format *format = kerf_format_of(tensor->dtype);
    const size_t size = format->size / (size_t)format->parts;
    const int64_t count = kerf_elements(tensor) * format->parts;
    uint64_t *bits = kerf_new((size_t)count + 1, sizeof *bits);
    for (int64_t i = 0; i < count; i++)
        bits[i] = raw_read_scalar(raw, tensor->dtype);
    kerf_args args = kerf_case_args(call->it);
    args.tensors = call->tensors;
    if (args.op->constrain)
        args.op->constrain(&args, which, bits);
    int64_t index[KERF_MAX_RANK] = {0};
    for (int64_t i = 0; i < count; kerf_next_index(index, tensor->shape, tensor->rank))
        for (size_t part = 0; part < (size_t)format->parts; part++)
            memcpy(element_at(tensor, index) + part * size, &bits[i++], size);
    free(bits);
}

static void place_and_run(kerf_call *call, const kerf_geometry *geometry, raw_reader raw)
{
    memcpy(call->tensors, geometry->tensors, sizeof call->tensors);
    for (int i = 0; i < geometry->count; i++) {
        const size_t size = kerf_format_of(call->tensors[i].dtype)->size;
        call->blocks[i] = malloc((size_t)geometry->span[i] * size);
        call->tensors[i].data = (char *)call->blocks[i] + (size_t)geometry->origin[i] * size;
        if (kerf_is_input(call->it->op, i))
            fill(call, i, &raw);
    }
    const kerf_kernel *kernel = call->kernel;
    if ((kernel->create && kernel->create(call, &call->instance) != KERF_OK) ||
        kernel->run(call) != KERF_OK)
        abort();
    if (kernel->destroy)
        kernel->destroy(call->instance);
}

static bool is_close(const kerf_format *format, const char *got, const char *expected)
{
    const size_t size = format->size / (size_t)format->parts;
    for (size_t at = 0; at < format->size; at += size) {
        uint64_t bits[2] = {0};
        memcpy(&bits[0], got + at, size);
        memcpy(&bits[1], expected + at, size);
        if (bits[0] == bits[1])
            continue;
        const long double a = kerf_decode(format->scalar, bits[0]);
        const long double b = kerf_decode(format->scalar, bits[1]);
        const bool near = isfinite(b) && fabsl(a - b) <= 1e-4L * fabsl(b) + 1e-6L;
        if (!format->floating || !(near || (isnan(a) && isnan(b))))
            return false;
    }
    return true;
}

static bool agrees(const kerf_tensor *got, const kerf_tensor *expected)
{
    int64_t index[KERF_MAX_RANK] = {0};
    for (bool more = kerf_elements(got) > 0; more;
         more = kerf_next_index(index, got->shape, got->rank))
        if (!is_close(kerf_format_of(got->dtype), element_at(got, index),
                      element_at(expected, index)))
            return false;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static kerf_case it;
    kerf_geometry geometry;
    raw_reader raw = {bytes, bytes + size};
    const size_t which = raw_read_scalar(&raw, KERF_U8) % tested.kernel_count;
    if (!raw_read_case(&domains[which], &raw, &it, &geometry))
        return 0;
    if (show_elements)
        fprintf(stderr, "elements: %" PRId64 "\n", geometry.total_elements);
    kerf_call got = {&tested.kernels[which], &it};
    kerf_call expected = {&trusted.kernels[which], &it};
    place_and_run(&expected, &geometry, raw);
    place_and_run(&got, &geometry, raw);
    for (int i = 0; i < geometry.count; i++) {
        if (kerf_is_output(it.op, i) && !agrees(&got.tensors[i], &expected.tensors[i]))
            abort();
        free(got.blocks[i]);
        free(expected.blocks[i]);
    }
    return 0;
}
