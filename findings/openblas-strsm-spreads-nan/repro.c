// build: cc repro.c -o repro -lopenblas -lm
// cblas_strsm of openblas fails (mismatch): b[3,0] is nan, expected another value
// trsm f32, n=1 m=4, b=[1,1,nan,1]
// Seen with OpenBLAS 0.3.21, instruction set Haswell, on AMD EPYC, family 25 model 1.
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

void cblas_strsm(int, int, int, int, int, int, int, float, void *, int, void *, int);

static int run_kernel(void *const *memory)
{
    float *a = memory[0];
    float *b = memory[1];
    cblas_strsm(101 /* RowMajor */, 141 /* Left */, 121 /* Upper */, 111 /* NoTrans */, 131 /* NonUnit */, 4, 1, 1.0f, a, 4, b, 1);
    return DONE;
}

/* --- The tensors. Values are in row-major order, and strides count scalars. ------------------- */

enum { TYPE_F64, TYPE_F32, TYPE_F16, TYPE_BF16, TYPE_F8E4M3FN, TYPE_F8E5M2, TYPE_I64, TYPE_I32,
       TYPE_I16, TYPE_I8, TYPE_U8, TYPE_BOOL };
enum { AFTER, BEFORE };
enum { HUNG_AFTER_SECONDS = 10, MAY_READ_PAST = 0 };

static struct placed_tensor {
    const char *name;
    int type, width, rank;
    int64_t shape[7], strides[7];
    int guard;       /* the side on which an inaccessible page lies, */
    size_t spare;    /* and the bytes in between */
    uint64_t canary; /* in every scalar that holds no value */
    bool output;
    const void *values;
    const void *wrong; /* several answers are right, and this is none of them */
    char *data, *pages, *before; /* its first element, its pages, and what they held */
    size_t size;
} placed[] = {
    {"a", TYPE_F32, .width = 4, .rank = 2, .shape = {4, 4}, .strides = {4, 1},
     .guard = AFTER, .canary = 0x7fa5c0d0,
     .values = (const float[]){[0 ... 15] = 1}},
    {"b", TYPE_F32, .width = 4, .rank = 2, .shape = {4, 1}, .strides = {1, 1},
     .guard = AFTER, .canary = 0x7fa5c0d1, .output = 1,
     .values = (const float[]){1, 1, NAN, 1},
     .wrong = (const float[]){NAN, NAN, NAN, NAN}},
};

/* --- Guard pages and checks. ------------------------------------------------------------------- */

enum { PLACED = sizeof placed / sizeof *placed, PAGE_BYTES = 4096, MARGIN_BYTES = 256 };
static const size_t guard_bytes = (size_t)1 << (sizeof(void *) > 4 ? 30 : 20);
static int faults;

#define REPORT(...) (faults++ < 10 ? printf(__VA_ARGS__) : 0)

/* Maps pages between inaccessible ones, and gives the place of `bytes` bytes in them. */
static char *map_guarded(size_t bytes, int guard, size_t spare, char **pages, size_t *size)
{
    *size = (bytes + spare + MARGIN_BYTES + PAGE_BYTES) / PAGE_BYTES * PAGE_BYTES;
    char *all = mmap(NULL, *size + 2 * guard_bytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (all == MAP_FAILED || mprotect(all + guard_bytes, *size, PROT_READ | PROT_WRITE) != 0)
        perror("mmap"), _exit(125);
    *pages = all + guard_bytes;
    return guard == BEFORE ? *pages + spare : *pages + *size - spare - bytes;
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

static void place_tensor(struct placed_tensor *t)
{
    int64_t below = 0, bytes = count_scalars(t) ? t->width : 0;
    for (int axis = 0; bytes && axis < t->rank; axis++) {
        const int64_t reach = (t->shape[axis] - 1) * t->strides[axis] * t->width;
        below -= reach < 0 ? reach : 0;
        bytes += llabs(reach);
    }
    char *begin = map_guarded(bytes, t->guard, t->spare, &t->pages, &t->size);
    t->data = begin + below;
    for (size_t at = 0; at < t->size; at += t->width)
        memcpy(t->pages + at, &t->canary, t->width);
    for (int64_t i = 0; t->values && i < count_scalars(t); i++)
        memcpy(scalar_at(t, i), (const char *)t->values + i * t->width, t->width);
    t->before = memcpy(malloc(t->size), t->pages, t->size);
}

static void check_scalar(const struct placed_tensor *t, long long i, const char *at)
{
}

static void check_tensor(struct placed_tensor *t, bool has_run)
{
    for (int64_t i = 0; t->output && i < count_scalars(t); i++) {
        const char *at = scalar_at(t, i);
        memcpy(t->before + (at - t->pages), at, t->width);
        if (has_run)
            check_scalar(t, i, at);
    }
    for (size_t at = 0; at < t->size; at += t->width)
        if (memcmp(t->pages + at, t->before + at, t->width) != 0)
            REPORT("byte %td from the first element of %s was written\n", t->pages + at - t->data,
                   t->name);
}

static bool gives_wrong_answer(void)
{
    for (const struct placed_tensor *t = placed; t < placed + PLACED; t++)
        for (int64_t i = 0; t->wrong && i < count_scalars(t); i++)
            if (memcmp(scalar_at(t, i), (const char *)t->wrong + i * t->width, t->width) != 0)
                return false;
    return true;
}

static int set_default(const char *name, const char *value)
{
    return !getenv(name) && setenv(name, value, 0) == 0;
}

static int run_case(void)
{
    void *memory[PLACED];
    int status = DONE;
    for (int i = 0; i < PLACED; i++) {
        place_tensor(&placed[i]);
        memory[i] = placed[i].data;
    }
    if (status == DONE) {
        status = run_kernel(memory);
    }
    for (int i = 0; i < PLACED; i++)
        check_tensor(&placed[i], status == DONE);
    if (status == DONE && gives_wrong_answer())
        REPORT("the answer is the wrong one\n");
    return status;
}

int main(int count, char **words)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    /* The library reads these as it loads, so start again with them. */
    int added = 0;
    added += set_default("OPENBLAS_NUM_THREADS", "1");
    added += set_default("OPENBLAS_CORETYPE", "Haswell");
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
