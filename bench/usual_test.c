/* The test that kernels usually get, for comparison with kerf: a table of shapes, uniform random
 * values, memory from the C library, and rtol 1e-4 against a trusted build of the same kernels.
 * It stands in for kerf's worker, so it defines what a plugin calls.
 *
 *     usual-test TRUSTED.so TESTED.so ISA OP...      exits 0 if they agree */
#include "kerf/target.h"

#include <dlfcn.h>
#include <immintrin.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    kerf_tensor tensor;
    int64_t ints[KERF_MAX_RANK];
    double scalar;
    const char *choice;
} argument;

/* The first argument is the output. */
struct kerf_call {
    argument *arguments;
    size_t count;
    void *instance;
};

static const argument *named(const kerf_call *call, const char *name)
{
    for (size_t i = 0; i < call->count; i++)
        if (strcmp(call->arguments[i].name, name) == 0)
            return &call->arguments[i];
    abort();
}

const kerf_tensor *kerf_tensor_of(const kerf_call *call, const char *name)
{
    return &named(call, name)->tensor;
}

void *kerf_data(const kerf_call *call, const char *name)
{
    return named(call, name)->tensor.data;
}

int64_t kerf_int(const kerf_call *call, const char *name)
{
    return named(call, name)->ints[0];
}

const int64_t *kerf_ints(const kerf_call *call, const char *name)
{
    return named(call, name)->ints;
}

double kerf_scalar(const kerf_call *call, const char *name)
{
    return named(call, name)->scalar;
}

bool kerf_is(const kerf_call *call, const char *name, const char *choice)
{
    return strcmp(named(call, name)->choice, choice) == 0;
}

void *kerf_instance(const kerf_call *call)
{
    return call->instance;
}

void *kerf_allocate(size_t size, size_t alignment)
{
    return aligned_alloc(alignment, size);
}

void kerf_free(void *block)
{
    free(block);
}

static size_t bytes_of(const kerf_tensor *tensor)
{
    const bool half = tensor->dtype == KERF_F16 || tensor->dtype == KERF_BF16;
    return (size_t)kerf_elements(tensor) * (half ? 2 : 4);
}

__attribute__((target("f16c"))) static void fill(kerf_tensor *tensor, double amplitude)
{
    tensor->data = malloc(bytes_of(tensor));
    for (int64_t i = 0; i < kerf_elements(tensor); i++) {
        const union {
            float value;
            uint32_t bits;
        } x = {(float)(amplitude * (2 * drand48() - 1))};
        if (tensor->dtype == KERF_F32)
            ((float *)tensor->data)[i] = x.value;
        else if (tensor->dtype == KERF_I32)
            ((int32_t *)tensor->data)[i] = (int32_t)x.value;
        else
            ((uint16_t *)tensor->data)[i] =
                tensor->dtype == KERF_F16 ? _cvtss_sh(x.value, 0) : (uint16_t)(x.bits >> 16);
    }
}

/* A step of the other formats is more than 1e-4 of the values in use, so they must be equal. */
static bool agrees(const kerf_tensor *expected, const void *got)
{
    if (expected->dtype != KERF_F32)
        return memcmp(expected->data, got, bytes_of(expected)) == 0;
    const float *want = expected->data;
    for (int64_t i = 0; i < kerf_elements(expected); i++)
        if (!(fabsf(((const float *)got)[i] - want[i]) <= 1e-4F * fabsf(want[i]) + 1e-6F))
            return false;
    return true;
}

typedef struct {
    const kerf_kernel *trusted, *tested;
} pair;

static void run(const kerf_kernel *kernel, kerf_call call)
{
    if ((kernel->create && kernel->create(&call, &call.instance) != KERF_OK) ||
        kernel->run(&call) != KERF_OK)
        exit(1);
    if (kernel->destroy)
        kernel->destroy(call.instance);
}

static void check(pair kernels, argument *arguments, size_t count)
{
    const kerf_call call = {arguments, count};
    const bool integers =
        kernels.tested->dtype == KERF_I32 || kernels.tested->out_dtype == KERF_I32;
    kerf_tensor expected = {0};
    for (int turn = 0; turn < 2; turn++) {
        srand48(1);
        for (size_t i = 0; i < count; i++)
            if (arguments[i].tensor.dtype)
                fill(&arguments[i].tensor, integers ? 100 : 1);
        run(turn ? kernels.tested : kernels.trusted, call);
        for (size_t i = 1; i < count; i++)
            free(arguments[i].tensor.data);
        if (turn == 0)
            expected = arguments[0].tensor;
    }
    if (!agrees(&expected, arguments[0].tensor.data))
        exit(1);
    free(expected.data);
    free(arguments[0].tensor.data);
}

/* `order` lists the axes from outermost to innermost. */
static kerf_tensor dense(const char *order, const int64_t *shape)
{
    kerf_tensor tensor = {.dtype = KERF_F32, .rank = (int)strlen(order)};
    int64_t stride = 1;
    for (int depth = tensor.rank - 1; depth >= 0; depth--) {
        const int axis = order[depth] - '0';
        tensor.shape[axis] = shape[axis];
        tensor.strides[axis] = stride;
        stride *= shape[axis];
    }
    return tensor;
}

#define DENSE(order, ...) dense(order, (const int64_t[KERF_MAX_RANK]){__VA_ARGS__})

static void test_gemm(pair kernels)
{
    static const int64_t sizes[][3] = {{1, 1, 1},   {2, 3, 4},    {16, 16, 16},
                                       {17, 33, 9}, {64, 64, 64}, {50, 100, 200}};
    for (size_t i = 0; i < KERF_COUNT_OF(sizes) * 16; i++) {
        const int64_t m = sizes[i / 16][0], n = sizes[i / 16][1], k = sizes[i / 16][2];
        const bool trans_a = i & 1, trans_b = i & 2, by_columns = i & 4, scaled = i & 8;
        const char *order = by_columns ? "10" : "01";
        argument arguments[] = {{"c", DENSE(order, m, n)},
                                {"a", DENSE(order, trans_a ? k : m, trans_a ? m : k)},
                                {"b", DENSE(order, trans_b ? n : k, trans_b ? k : n)},
                                {"layout", .choice = by_columns ? "column_major" : "row_major"},
                                {"trans_a", .choice = trans_a ? "transpose" : "none"},
                                {"trans_b", .choice = trans_b ? "transpose" : "none"},
                                {"m", .ints = {m}},
                                {"n", .ints = {n}},
                                {"k", .ints = {k}},
                                {"alpha", .scalar = scaled ? 1.5 : 1},
                                {"beta", .scalar = scaled ? 0.5 : 0}};
        check(kernels, arguments, KERF_COUNT_OF(arguments));
    }
}

static void test_conv2d(pair kernels)
{
    static const struct layer {
        int64_t batch, inputs, outputs, height, width, kernel, stride, pad, dilation, groups, bias;
    } layers[] = {{1, 3, 16, 32, 32, 3, 1, 1, 1, 1, 1}, {2, 16, 32, 14, 14, 1, 1, 0, 1, 1, 0},
                  {1, 3, 10, 28, 20, 5, 2, 2, 1, 1, 1}, {2, 8, 8, 15, 15, 3, 1, 2, 2, 1, 1},
                  {1, 16, 32, 8, 8, 3, 1, 1, 1, 4, 1},  {1, 16, 16, 7, 7, 3, 2, 1, 1, 16, 0}};
    for (const struct layer *l = layers; l < layers + KERF_COUNT_OF(layers); l++) {
        const int64_t lost = (l->kernel - 1) * l->dilation + 1 - 2 * l->pad;
        argument arguments[] = {
            {"output", DENSE("0231", l->batch, l->outputs, (l->height - lost) / l->stride + 1,
                             (l->width - lost) / l->stride + 1)},
            {"input", DENSE("0231", l->batch, l->inputs, l->height, l->width)},
            {"weight", DENSE("2310", l->outputs, l->inputs / l->groups, l->kernel, l->kernel)},
            {"bias", DENSE("0", l->outputs)},
            {"has_bias", .ints = {l->bias}},
            {"stride", .ints = {l->stride, l->stride}},
            {"dilation", .ints = {l->dilation, l->dilation}},
            {"pad_begin", .ints = {l->pad, l->pad}},
            {"groups", .ints = {l->groups}},
            {"output_min", .scalar = l->groups > 1 ? 0 : -INFINITY},
            {"output_max", .scalar = l->groups > 1 ? 6 : INFINITY}};
        check(kernels, arguments, KERF_COUNT_OF(arguments));
    }
}

/* For the ops on one tensor. */
static const int64_t shapes[][3] = {{1, 1, 1},  {2, 3, 4},    {4, 16, 16},
                                    {3, 7, 33}, {2, 32, 128}, {1, 10, 1000}};

static void test_pad(pair kernels)
{
    static const char *const modes[] = {"constant", "reflect", "replicate", "circular"};
    /* No axis of the first shape is long enough to reflect. */
    for (size_t i = 4; i < KERF_COUNT_OF(shapes) * 4; i++) {
        const int64_t *shape = shapes[i / 4];
        argument arguments[] = {{"output", DENSE("012", shape[0], shape[1] + 3, shape[2] + 5)},
                                {"input", dense("012", shape)},
                                {"value", DENSE("", 0)},
                                {"mode", .choice = modes[i % 4]},
                                {"before", .ints = {0, 1, 2}},
                                {"after", .ints = {0, 2, 3}}};
        check(kernels, arguments, KERF_COUNT_OF(arguments));
    }
}

/* softmax and sum along each axis, exp, and cast. */
static void test_unary(pair kernels)
{
    const kerf_kernel *kernel = kernels.tested;
    for (size_t i = 0; i < KERF_COUNT_OF(shapes) * 3; i++) {
        const int64_t axis = (int64_t)i % 3;
        const int64_t *shape = shapes[i / 3];
        int64_t result[] = {shape[0], shape[1], shape[2]};
        if (strcmp(kernel->op, "sum") == 0)
            result[axis] = 1;
        argument arguments[] = {{"output", dense("012", result)},
                                {"input", dense("012", shape)},
                                {"axis", .ints = {axis - 3}},
                                {"keep", .ints = {axis != 0, axis != 1, axis != 2}}};
        arguments[0].tensor.dtype = kernel->out_dtype ? kernel->out_dtype : kernel->dtype;
        arguments[1].tensor.dtype = kernel->dtype;
        check(kernels, arguments, KERF_COUNT_OF(arguments));
    }
}

static kerf_library load(const char *path, const char *isa)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const kerf_target *target = handle ? dlsym(handle, "kerf_plugin") : NULL;
    kerf_library library = {.wanted_isa = isa};
    if (!target || !target->open(&library))
        exit(2);
    return library;
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return 2;
    const kerf_library trusted = load(argv[1], argv[3]);
    const kerf_library tested = load(argv[2], argv[3]);
    for (char **op = argv + 4; *op; op++) {
        void (*const test)(pair) = strcmp(*op, "gemm") == 0     ? test_gemm
                                   : strcmp(*op, "conv2d") == 0 ? test_conv2d
                                   : strcmp(*op, "pad") == 0    ? test_pad
                                                                : test_unary;
        for (size_t i = 0; i < tested.kernel_count; i++)
            if (strcmp(tested.kernels[i].op, *op) == 0)
                test((pair){&trusted.kernels[i], &tested.kernels[i]});
    }
    return 0;
}
