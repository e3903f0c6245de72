// build: cc repro.c -o repro -ldnnl /lib/x86_64-linux-gnu/libgomp.so.1 -lm
// reorder_s32_f32 of onednn fails (unwritten): output[0,1] is never written
// cast i32>f32, shape=[1,100003], output.strides=[400012,4]
// Seen with oneDNN 2.6.3, instruction set SSE41, on Intel(R) Xeon(R) Processor @ 2.00GHz, family 6
// model 85.
// Exits 0 if all is right, 125 if it cannot run here, and otherwise fails or dies.
#define _GNU_SOURCE
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <pthread.h>

enum { DONE, UNSUPPORTED, REFUSED, FAULTED, CANNOT_RUN };
void *guarded_allocate(size_t size, size_t alignment);
void *guarded_reallocate(void *block, size_t size);
void guarded_free(void *block);

#include <oneapi/dnnl/dnnl.h>
void omp_set_num_threads(int count);
#define TRY(call) \
    do { \
        const int status = (call); \
        if (status != 0) \
            return status == dnnl_invalid_arguments ? REFUSED : UNSUPPORTED; \
    } while (0)
static dnnl_engine_t engine1;
static dnnl_memory_desc_t memory_desc2;
static dnnl_memory_desc_t memory_desc3;
static dnnl_primitive_attr_t primitive_attr4;
static dnnl_primitive_desc_t primitive_desc5;
static dnnl_primitive_t primitive6;
static const dnnl_memory_desc_t *memory_desc7;

static int create_operator(void *const *memory)
{
    omp_set_num_threads(1);
    TRY(dnnl_engine_create(&engine1, dnnl_cpu, 0));
    TRY(dnnl_memory_desc_init_by_strides(&memory_desc2, 2, (dnnl_dims_t){1, 100003}, dnnl_s32,
            (dnnl_dims_t){100003, 1}));
    TRY(dnnl_memory_desc_init_by_strides(&memory_desc3, 2, (dnnl_dims_t){1, 100003}, dnnl_f32,
            (dnnl_dims_t){400012, 4}));
    TRY(dnnl_primitive_attr_create(&primitive_attr4));
    TRY(dnnl_primitive_attr_set_scratchpad_mode(primitive_attr4, dnnl_scratchpad_mode_user));
    TRY(dnnl_reorder_primitive_desc_create(&primitive_desc5, &memory_desc2, engine1, &memory_desc3,
            engine1, primitive_attr4));
    TRY(dnnl_primitive_create(&primitive6, primitive_desc5));
    memory_desc7 = dnnl_primitive_desc_query_md(primitive_desc5, dnnl_query_exec_arg_md,
            DNNL_ARG_SCRATCHPAD);
    return DONE;
}

static int run_kernel(void *const *memory)
{
    int32_t *input = memory[0];
    float *output = memory[1];
    omp_set_num_threads(1);
    dnnl_stream_t stream8;
    TRY(dnnl_stream_create(&stream8, engine1, dnnl_stream_default_flags));
    dnnl_memory_t memory9;
    TRY(dnnl_memory_create(&memory9, &memory_desc2, engine1, input));
    dnnl_memory_t memory10;
    TRY(dnnl_memory_create(&memory10, &memory_desc3, engine1, output));
    size_t size11 = dnnl_memory_desc_get_size(memory_desc7);
    void *data12 = guarded_allocate(size11, 64);
    dnnl_memory_t memory13;
    TRY(dnnl_memory_create(&memory13, memory_desc7, engine1, data12));
    TRY(dnnl_primitive_execute(primitive6, stream8, 3, (dnnl_exec_arg_t[]){{DNNL_ARG_FROM, memory9},
            {DNNL_ARG_TO, memory10}, {DNNL_ARG_SCRATCHPAD, memory13}}));
    TRY(dnnl_stream_wait(stream8));
    dnnl_memory_destroy(memory13);
    guarded_free(data12);
    dnnl_memory_destroy(memory10);
    dnnl_memory_destroy(memory9);
    dnnl_stream_destroy(stream8);
    return DONE;
}

static int destroy_operator(void *const *memory)
{
    dnnl_primitive_destroy(primitive6);
    dnnl_primitive_desc_destroy(primitive_desc5);
    dnnl_primitive_attr_destroy(primitive_attr4);
    dnnl_engine_destroy(engine1);
    return DONE;
}

static const struct {
    int (*create)(void *const *), (*run)(void *const *), (*destroy)(void *const *);
} calls[] = {
    {create_operator, run_kernel, destroy_operator},
};

/* --- The tensors. Values are in row-major order, and strides count scalars. ------------------- */

enum { TYPE_F64, TYPE_F32, TYPE_F16, TYPE_BF16, TYPE_F8E4M3FN, TYPE_F8E5M2, TYPE_I64, TYPE_I32,
       TYPE_I16, TYPE_I8, TYPE_U8, TYPE_BOOL };
enum { AFTER, BEFORE };
enum { HUNG_AFTER_SECONDS = 11, MAY_READ_PAST = 0 };
static const size_t guard_bytes = (size_t)1 << 30;
enum { HEAP_GUARD = AFTER, HEAP_SPARE = 0 };
static uint32_t garbage = 0x7fa5c0d8; /* in memory that is new */

/* The results that rounding allows. */
struct interval { long double low, high; bool or_nan, or_infinity; };

static struct placed_tensor {
    const char *name;
    int type, width, rank;
    int64_t shape[7], strides[7];
    int guard;       /* the side on which an inaccessible page lies, */
    size_t spare;    /* and the bytes in between */
    uint64_t canary; /* in every scalar that holds no value */
    bool output;
    const void *values;
    const struct interval *right;
    char *data, *pages, *before; /* its first element, its pages, and what they held */
    size_t size;
} placed[] = {
    {"input", TYPE_I32, .width = 4, .rank = 2, .shape = {1, 100003}, .strides = {100003, 1},
     .guard = AFTER, .canary = 0xa5a5a5a0,
     .values = (const int32_t[]){[0 ... 100002] = 1}},
    {"output", TYPE_F32, .width = 4, .rank = 2, .shape = {1, 100003}, .strides = {400012, 4},
     .guard = AFTER, .canary = 0x7fa5c0d1, .output = 1,
     .right = (const struct interval[]){[0 ... 100002] = {1, 1}}},
};

/* --- Guard pages and checks. ------------------------------------------------------------------ */

enum { PLACED = sizeof placed / sizeof *placed, PAGE_BYTES = 4096 };
static int faults;

#define REPORT(...) (faults++ < 10 ? printf(__VA_ARGS__) : 0)

static void *first_elements[PLACED];

/* Maps whole pages between inaccessible ones. */
static char *map_guarded(size_t size)
{
    char *all = mmap(NULL, size + 2 * guard_bytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (all == MAP_FAILED || mprotect(all + guard_bytes, size, PROT_READ | PROT_WRITE) != 0)
        perror("mmap"), _exit(125);
    return all + guard_bytes;
}

/* With a margin for canaries. */
static size_t pages_for(size_t bytes)
{
    return (bytes + 256 + PAGE_BYTES) / PAGE_BYTES * PAGE_BYTES;
}

static int64_t count_scalars(const struct placed_tensor *t)
{
    int64_t count = 1;
    for (int axis = 0; axis < t->rank; axis++)
        count *= t->shape[axis];
    return count;
}

static char *scalar_at(const struct placed_tensor *t, int64_t position)
{
    int64_t offset = 0;
    for (int axis = t->rank - 1; axis >= 0; position /= t->shape[axis--])
        offset += position % t->shape[axis] * t->strides[axis];
    return t->data + offset * t->width;
}

static const void *first_value(const struct placed_tensor *t, int64_t position)
{
    return t->values ? (const char *)t->values + position * t->width : (const void *)&t->canary;
}

static void place_tensor(struct placed_tensor *t)
{
    int64_t below = 0, bytes = count_scalars(t) ? t->width : 0;
    for (int axis = 0; bytes && axis < t->rank; axis++) {
        const int64_t reach = (t->shape[axis] - 1) * t->strides[axis] * t->width;
        below -= reach < 0 ? reach : 0;
        bytes += llabs(reach);
    }
    if (!t->pages) {
        t->size = pages_for(bytes + t->spare);
        t->pages = map_guarded(t->size);
        t->before = malloc(t->size);
    }
    char *begin = t->guard == BEFORE ? t->pages + t->spare : t->pages + t->size - t->spare - bytes;
    t->data = begin + below;
    for (size_t at = 0; at < t->size; at += t->width)
        memcpy(t->pages + at, &t->canary, t->width);
    for (int64_t i = 0; i < count_scalars(t); i++)
        memcpy(scalar_at(t, i), first_value(t, i), t->width);
    memcpy(t->before, t->pages, t->size);
}

static void set_call(int call)
{
    for (int i = 0; i < PLACED; i++) {
        place_tensor(&placed[i]);
        first_elements[i] = placed[i].data;
    }
}

static long double value_at(int type, const void *at)
{
    switch (type) {
    case TYPE_F32: return *(const float *)at;
    case TYPE_I32: return *(const int32_t *)at;
    }
    return *(const uint8_t *)at;
}

/* `i` counts the scalars that are checked. */
static void check_scalar(const struct placed_tensor *t, long long position, int64_t i)
{
    const char *at = scalar_at(t, position);
    const long double got = value_at(t->type, at);
    const struct interval *r = t->right ? &t->right[i] : NULL;
    if (r && !(got >= r->low && got <= r->high) && !(r->or_nan && isnan(got)) &&
        !(r->or_infinity && isinf(got)))
        REPORT("%s[%lld] is %.17Lg, and must be in [%.17Lg, %.17Lg]\n", t->name, position, got,
               r->low, r->high);
    if (!t->values && memcmp(at, &t->canary, t->width) == 0)
        REPORT("%s[%lld] was not written\n", t->name, position);
}

static void check_values(const struct placed_tensor *t)
{
    for (int64_t i = 0; i < count_scalars(t); i++)
        check_scalar(t, i, i);
}

static void check_tensor(struct placed_tensor *t, int status)
{
    const bool may_change = t->output;
    if (t->output && status == DONE)
        check_values(t);
    for (int64_t i = 0; may_change && i < count_scalars(t); i++)
        memcpy(t->before + (scalar_at(t, i) - t->pages), scalar_at(t, i), t->width);
    for (size_t at = 0; at < t->size; at += t->width)
        if (memcmp(t->pages + at, t->before + at, t->width) != 0)
            REPORT("byte %td from the first element of %s was written\n", t->pages + at - t->data,
                   t->name);
}

static void check_call(int call, int status)
{
    for (struct placed_tensor *t = placed; t < placed + PLACED; t++) {
        check_tensor(t, status);
    }
}

/* --- The library's own allocations, each against a guard page. -------------------------------- */

static struct guarded_block {
    void *given;
    char *begin, *pages;
    size_t bytes, size;
    uint32_t canary;
} blocks[4096];
static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic long live_blocks;

static struct guarded_block *find_block(const void *given)
{
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        if (blocks[i].given == given)
            return &blocks[i];
    return NULL;
}

static void check_block(const struct guarded_block *b)
{
    const char *canary = (const char *)&b->canary;
    for (const char *at = b->pages; at < b->pages + b->size; at++)
        if ((at < b->begin || at >= b->begin + b->bytes) && *at != canary[(uintptr_t)at % 4])
            REPORT("byte %td of an allocation of %zu was written\n", at - b->begin, b->bytes);
}

static void check_blocks(void)
{
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        if (blocks[i].given)
            check_block(&blocks[i]);
}

void *guarded_allocate(size_t size, size_t alignment)
{
    alignment = alignment < sizeof(void *) ? sizeof(void *) : alignment;
    pthread_mutex_lock(&blocks_lock);
    struct guarded_block *b = find_block(NULL);
    if (!b)
        puts("too many allocations"), _exit(125);
    b->bytes = size;
    b->canary = garbage;
    b->size = pages_for(size + HEAP_SPARE + MAY_READ_PAST + 2 * alignment);
    b->pages = map_guarded(b->size);
    b->begin = HEAP_GUARD == AFTER ? b->pages + b->size - HEAP_SPARE - MAY_READ_PAST - size
                                   : b->pages + HEAP_SPARE + -(uintptr_t)b->pages % alignment;
    b->begin -= (uintptr_t)b->begin % alignment;
    b->given = b->begin;
    live_blocks++;
    pthread_mutex_unlock(&blocks_lock);
    for (size_t at = 0; at < b->size; at += 4)
        memcpy(b->pages + at, &b->canary, 4);
    return b->given;
}

void guarded_free(void *block)
{
    struct guarded_block *b = block ? find_block(block) : NULL;
    if (block && !b)
        puts("memory was freed that is not allocated"), _exit(1);
    if (!b)
        return;
    check_block(b);
    mmap(b->pages, b->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    pthread_mutex_lock(&blocks_lock);
    b->given = NULL;
    live_blocks--;
    pthread_mutex_unlock(&blocks_lock);
}

void *guarded_reallocate(void *block, size_t size)
{
    void *moved = guarded_allocate(size, 16);
    const struct guarded_block *b = block ? find_block(block) : NULL;
    if (b)
        memcpy(moved, block, b->bytes < size ? b->bytes : size);
    guarded_free(block);
    return moved;
}

static int invoke(int (*function)(void *const *))
{
    const int status = function ? function(first_elements) : DONE;
    return status;
}

static int run_case(void)
{
    set_call(0);
    int status = invoke(calls[0].create);
    if (status == DONE) {
        status = invoke(calls[0].run);
        invoke(calls[0].destroy);
    }
    check_call(0, status);
    check_blocks();
    return status;
}

static int set_default(const char *name, const char *value)
{
    return !getenv(name) && setenv(name, value, 0) == 0;
}

int main(int count, char **words)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    /* The library reads these as it loads, so start again with them. */
    int added = 0;
    added += set_default("ONEDNN_MAX_CPU_ISA", "SSE41");
    if (added)
        execv("/proc/self/exe", words);
    int status = DONE;
    alarm(HUNG_AFTER_SECONDS);
    if (status == DONE)
        status = run_case();
    if (status == REFUSED || status == UNSUPPORTED)
        puts("the kernel declined the call");
    faults += status == FAULTED;
    _exit(faults ? 1 : status == CANNOT_RUN ? 125 : 0);
}
