// build: cc repro.c -o repro -lsleef -lm
// Sleef_exp_u10 of sleef fails (mismatch): output[0] is inf, expected 1.7976931050434867e+308
// exp f64, shape=[1], input=[709.7827128767967]
// Seen with SLEEF 3.5.1, instruction set sse2, on AMD EPYC, family 25 model 1.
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

typedef double lanes __attribute__((vector_size(16)));
lanes Sleef_expd2_u10sse2(lanes);

static int run_kernel(void *const *memory)
{
    double *input = memory[0];
    double *output = memory[1];
    const size_t total = 1 * sizeof *output;
    for (size_t at = 0; at < total; at += sizeof(lanes)) {
        const size_t used = total - at < sizeof(lanes) ? total - at : sizeof(lanes);
        lanes in[1] = {0};
        memcpy(&in[0], (const char *)input + at, used);
        const lanes out = Sleef_expd2_u10sse2(in[0]);
        memcpy((char *)output + at, &out, used);
    }
    return DONE;
}

/* --- The tensors. Values are in row-major order, and strides count scalars. ------------------- */

enum { TYPE_F64, TYPE_F32, TYPE_F16, TYPE_BF16, TYPE_F8E4M3FN, TYPE_F8E5M2, TYPE_I64, TYPE_I32,
       TYPE_I16, TYPE_I8, TYPE_U8, TYPE_BOOL };
enum { AFTER, BEFORE };
enum { HUNG_AFTER_SECONDS = 10, MAY_READ_PAST = 0 };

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
    char *data, *pages, *before; /* its first element, its pages, and what they held */
    size_t size;
} placed[] = {
    {"input", TYPE_F64, .width = 8, .rank = 1, .shape = {1}, .strides = {1},
     .guard = AFTER, .canary = 0x7ff4c0dec0dec0d0,
     .values = (const double[]){709.7827128767967}},
    {"output", TYPE_F64, .width = 8, .rank = 1, .shape = {1}, .strides = {1},
     .guard = AFTER, .canary = 0x7ff4c0dec0dec0d1, .output = 1,
     .right = (const struct interval[]){{1.7976931050434867e+308, 1.797693105043487e+308}}},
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

static long double value_at(int type, const void *at)
{
    switch (type) {
    case TYPE_F64: return *(const double *)at;
    }
    return *(const uint8_t *)at;
}

static void check_scalar(const struct placed_tensor *t, long long i, const char *at)
{
    const long double got = value_at(t->type, at);
    const struct interval *r = t->right ? &t->right[i] : NULL;
    if (r && !(got >= r->low && got <= r->high) && !(r->or_nan && isnan(got)) &&
        !(r->or_infinity && isinf(got)) && !(r->or_zero && got == 0))
        REPORT("%s[%lld] is %.17Lg, and must be in [%.17Lg, %.17Lg]\n", t->name, i, got, r->low,
               r->high);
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
    return status;
}

int main(int count, char **words)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    int status = DONE;
    alarm(HUNG_AFTER_SECONDS);
    if (status == DONE)
        status = run_case();
    if (status == REFUSED || status == UNSUPPORTED)
        puts("the kernel declined the call");
    faults += status == FAULTED;
    _exit(faults ? 1 : status == CANNOT_RUN ? 125 : 0);
}
