// build: cc repro.c -o repro -lopenblas -lm
// cblas_sgemm of openblas fails (overwrite): writes at least 8589934592 bytes before the start of c
// gemm f32, trans_a=transpose m=3 n=1 k=1, c.strides=[1073741824,1]
// Seen with OpenBLAS 0.3.21, instruction set SkylakeX, on AMD EPYC, family 25 model 17.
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

enum { DONE, UNSUPPORTED, REFUSED, FAULTED, CANNOT_RUN };

void cblas_sgemm(int, int, int, int, int, int, float, void *, int, void *, int, float, void *, int);

static int run_kernel(void *const *memory)
{
    float *a = memory[0];
    float *b = memory[1];
    float *c = memory[2];
    cblas_sgemm(101 /* RowMajor */, 112 /* Trans */, 111 /* NoTrans */, 3, 1, 1, 1.0f, a, 3, b, 1, 0.0f, c, 1073741824);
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
    bool large;    /* only the pages of its elements are touched */
    int64_t tile; /* if it is dense: so many scalars are mapped again and again */
    char *data, *pages, *before; /* its first element, its pages, and what they held */
    size_t size;
} placed[] = {
    {"a", TYPE_F32, .width = 4, .rank = 2, .shape = {1, 3}, .strides = {3, 1},
     .guard = AFTER, .canary = 0x7fa5c0d0,
     .values = (const float[]){1, 1, 1}},
    {"b", TYPE_F32, .width = 4, .rank = 2, .shape = {1, 1}, .strides = {1, 1},
     .guard = AFTER, .canary = 0x7fa5c0d1,
     .values = (const float[]){1}},
    {"c", TYPE_F32, .width = 4, .rank = 2, .shape = {3, 1}, .strides = {1073741824, 1},
     .large = 1, .canary = 0x7fa5c0d2, .output = 1,
     .values = (const float[]){1, 1, 1},
     .right = (const struct interval[]){{1, 1}, {1, 1}, {1, 1}}},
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
        !(r->or_infinity && isinf(got)))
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
    added += set_default("OPENBLAS_NUM_THREADS", "1");
    added += set_default("OPENBLAS_CORETYPE", "SkylakeX");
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
