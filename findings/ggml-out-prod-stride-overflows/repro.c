// build: cc repro.c -o repro -lggml-cpu -lggml-base -lm
// out_prod of ggml fails (overread): reads at least 2147483588 bytes before the start of b
// bmm f32, batch=1 m=1 n=1 k=32 trans_a=true, b.strides=[554189344,17318417,1]
// Seen with ggml 0.12.0, instruction set x64, on AMD EPYC, family 25 model 1.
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

#include <ggml-cpu.h>
#define TRY(call) \
    do { \
        const int status = (call); \
        if (status != 0) \
            return status == GGML_STATUS_SUCCESS ? REFUSED : UNSUPPORTED; \
    } while (0)

static int start_library(void)
{
    ggml_cpu_init();
    return DONE;
}

static int run_kernel(void *const *memory)
{
    float *a = memory[0];
    float *b = memory[1];
    float *output = memory[2];
    struct ggml_context *context =
        ggml_init((struct ggml_init_params){.mem_size = 16384, .no_alloc = true});
    struct ggml_cgraph *cgraph1 = ggml_new_graph_custom(context, 16, false);
    struct ggml_tensor *tensor2 = ggml_new_tensor_4d(context, GGML_TYPE_F32, 1, 32, 1, 1);
    tensor2->data = b;
    tensor2->nb[0] = 4;
    tensor2->nb[1] = 69273668;
    tensor2->nb[2] = 2216757376;
    tensor2->nb[3] = 2216757376;
    struct ggml_tensor *tensor3 = ggml_new_tensor_4d(context, GGML_TYPE_F32, 1, 32, 1, 1);
    tensor3->data = a;
    tensor3->nb[0] = 4;
    tensor3->nb[1] = 4;
    tensor3->nb[2] = 128;
    tensor3->nb[3] = 128;
    struct ggml_tensor *tensor4 = ggml_out_prod(context, tensor2, tensor3);
    tensor4->data = output;
    ggml_build_forward_expand(cgraph1, tensor4);
    struct ggml_cplan plan = ggml_graph_plan(cgraph1, 1, NULL);
    void *data5 = guarded_allocate(plan.work_size, 64);
    (&plan)->work_data = data5;
    TRY(ggml_graph_compute(cgraph1, (&plan)));
    guarded_free(data5);
    ggml_free(context);
    return DONE;
}

static const struct {
    int (*create)(void *const *), (*run)(void *const *), (*destroy)(void *const *);
} calls[] = {
    {NULL, run_kernel, NULL},
};

/* --- The tensors. Values are in row-major order, and strides count scalars. ------------------- */

enum { TYPE_F64, TYPE_F32, TYPE_F16, TYPE_BF16, TYPE_F8E4M3FN, TYPE_F8E5M2, TYPE_I64, TYPE_I32,
       TYPE_I16, TYPE_I8, TYPE_U8, TYPE_BOOL };
enum { AFTER, BEFORE };
enum { HUNG_AFTER_SECONDS = 10, MAY_READ_PAST = 0 };
static const size_t guard_bytes = (size_t)1 << 36;
enum { HEAP_GUARD = AFTER, HEAP_SPARE = 0 };
static uint32_t garbage = 0x7fa5c0d8; /* in memory that is new */

/* The results that rounding allows. */
struct interval { long double low, high; bool or_nan, or_infinity, or_zero; };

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
    bool large;    /* only the pages of its elements are touched */
    int64_t tile; /* if it is dense: so many scalars are mapped again and again */
    char *data, *pages, *before; /* its first element, its pages, and what they held */
    size_t size;
} placed[] = {
    {"a", TYPE_F32, .width = 4, .rank = 3, .shape = {1, 32, 1}, .strides = {32, 1, 1},
     .guard = AFTER, .canary = 0x7fa5c0d0,
     .values = (const float[]){[0 ... 31] = 1}},
    {"b", TYPE_F32, .width = 4, .rank = 3, .shape = {1, 32, 1}, .strides = {554189344, 17318417, 1},
     .large = 1, .canary = 0x7fa5c0d1,
     .values = (const float[]){[0 ... 31] = 1}},
    {"output", TYPE_F32, .width = 4, .rank = 3, .shape = {1, 1, 1}, .strides = {1, 1, 1},
     .guard = AFTER, .canary = 0x7fa5c0d2, .output = 1,
     .right = (const struct interval[]){{32, 32}}},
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

static void place_large(struct placed_tensor *t, size_t bytes, size_t below)
{
    const size_t size = (bytes + MAY_READ_PAST + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    t->data = map_guarded(size) + below;
    madvise(t->data - below, size, MADV_NOHUGEPAGE);
    for (int64_t i = 0; i < (t->tile ? t->tile : count_scalars(t)); i++)
        memcpy(scalar_at(t, i), first_value(t, i), t->width);
}

static void place_tensor(struct placed_tensor *t)
{
    int64_t below = 0, bytes = count_scalars(t) ? t->width : 0;
    for (int axis = 0; bytes && axis < t->rank; axis++) {
        const int64_t reach = (t->shape[axis] - 1) * t->strides[axis] * t->width;
        below -= reach < 0 ? reach : 0;
        bytes += llabs(reach);
    }
    if (t->large) {
        place_large(t, bytes, below);
        return;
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
        !(r->or_infinity && isinf(got)) && !(r->or_zero && got == 0))
        REPORT("%s[%lld] is %.17Lg, and must be in [%.17Lg, %.17Lg]\n", t->name, position, got,
               r->low, r->high);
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
    for (int64_t i = 0; t->large && !t->tile && !may_change && i < count_scalars(t); i++)
        if (memcmp(scalar_at(t, i), first_value(t, i), t->width) != 0)
            REPORT("%s[%lld] was written\n", t->name, (long long)i);
    if (t->large)
        return;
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

int main(int count, char **words)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    int status = start_library();
    alarm(HUNG_AFTER_SECONDS);
    if (status == DONE)
        status = run_case();
    if (status == REFUSED || status == UNSUPPORTED)
        puts("the kernel declined the call");
    faults += status == FAULTED;
    _exit(faults ? 1 : status == CANNOT_RUN ? 125 : 0);
}
