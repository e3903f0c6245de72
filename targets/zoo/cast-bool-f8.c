/* Casts whose code is written and compiled when they are first called, after PyTorch #178095.
 * Vector code holds booleans as a mask, and the store of f8e4m3fn forgets to widen one. */
#include "targets/zoo/zoo.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LANES = 16, COMPILE_SECONDS = 60 };

typedef void compiled(const void *in, void *out, long long count);

typedef struct {
    kerf_dtype dtype;
    const char *type;
    const char *load, *store; /* from `x` of that type to a float, and back */
} format;

static const format formats[] = {
    {KERF_F32, "float", "x", "x"},
    {KERF_F16, "unsigned short", "widen(x, 16, 10, 0x7c00)", "narrow(x, 16, 10, 0x7c00)"},
    {KERF_BF16, "unsigned short", "widen(x, 16, 7, 0x7f80)", "narrow(x, 16, 7, 0x7f80)"},
    {KERF_F8E4M3FN, "unsigned char", "widen(x, 8, 3, 0x7f)", "narrow(x, 8, 3, 0x7f)"},
    {KERF_F8E5M2, "unsigned char", "widen(x, 8, 2, 0x7c)", "narrow(x, 8, 2, 0x7c)"},
    {KERF_I16, "short", "x", "(int)x"},
    {KERF_U8, "unsigned char", "x", "(int)x"},
    {KERF_BOOL, "unsigned char", "x", "x != 0"},
};

enum { FORMATS = KERF_COUNT_OF(formats), PAIRS = FORMATS * (FORMATS - 1) };

typedef struct {
    char name[32];
    const format *from, *to;
} pair;

/* A format has `width` bits, `m` of them for the fraction, and its finite codes lie below `top`. */
static const char prelude[] =
    "typedef union { float value; unsigned bits; } word;\n"
    "#define NAN_CODE ((1u << (width - 1)) - 1)\n"
    "#define BIAS ((1 << (width - m - 2)) - 1)\n"
    "static float widen(unsigned code, int width, int m, unsigned top) {\n"
    "  unsigned size = code & NAN_CODE;\n"
    "  word x = {.bits = size << (23 - m)}, scale = {.bits = (254u - BIAS) << 23};\n"
    "  x.value *= scale.value;\n"
    "  if (size >= top) x.bits = size == top && top != NAN_CODE ? 0x7f800000 : 0x7fc00000;\n"
    "  return code > NAN_CODE ? -x.value : x.value;\n"
    "}\n"
    "static unsigned narrow(float value, int width, int m, unsigned top) {\n"
    "  word x = {value};\n"
    "  unsigned sign = x.bits >> 31 << (width - 1), size = x.bits & 0x7fffffff;\n"
    "  unsigned fraction = (size & 0x7fffff) | (size >> 23 ? 0x800000 : 0);\n"
    "  int field = (size >> 23 ? size >> 23 : 1) - 127 + BIAS;\n"
    "  int shift = 23 - m + (field < 1 ? 1 - field : 0);\n"
    "  if (size > 0x7f800000) return sign | NAN_CODE;\n"
    "  if (shift > 25) return sign;\n"
    "  unsigned code = (fraction + (1u << (shift - 1)) - 1 + (fraction >> shift & 1)) >> shift;\n"
    "  code += field > 1 ? (field - 1) << m : 0;\n"
    "  return sign | (code < top ? code : top);\n"
    "}\n"
    "static float load(source x) { return LOAD; }\n"
    "static result store(float x) { return STORE; }\n"
    "#define EACH_LANE for (int l = 0; l < LANES; l++)\n"
    "typedef struct { float at[LANES]; } floats;\n"
    "typedef struct { unsigned bits; } mask;\n"
    "static floats load_floats(const source *in)\n"
    "{ floats v; EACH_LANE v.at[l] = load(in[l]); return v; }\n"
    "static mask load_mask(const source *in)\n"
    "{ mask v = {0}; EACH_LANE v.bits |= (in[l] != 0) << l; return v; }\n"
    "static floats from_mask(mask x)\n"
    "{ floats v; EACH_LANE v.at[l] = x.bits >> l & 1; return v; }\n"
    "static void store_floats(result *out, floats v) { EACH_LANE out[l] = store(v.at[l]); }\n";

static void write_vector_loop(FILE *code, const pair *cast)
{
    const bool masked = cast->from->dtype == KERF_BOOL;
    const char *value = masked ? "from_mask(v)" : "v";
    fprintf(code, "  for (; i + LANES <= count; i += LANES) {\n    %s(in + i);\n",
            masked ? "mask v = load_mask" : "floats v = load_floats");
    if (cast->to->dtype == KERF_F8E4M3FN)
        /* With no infinity, what is too large becomes NaN. */
        fprintf(code,
                "    floats w = %s;\n"
                "    EACH_LANE if (w.at[l] > 464) w.at[l] = __builtin_nanf(\"\");\n"
                "    store_floats(out + i, w);\n",
                FIXED ? value : "v");
    else
        fprintf(code, "    store_floats(out + i, %s);\n", value);
    fputs("  }\n", code);
}

static bool write_source(const pair *cast, bool vectorized, char *source, size_t size)
{
    FILE *code = fmemopen(source, size, "w");
    if (!code)
        return false;
    fprintf(code,
            "typedef %s source;\ntypedef %s result;\n#define LOAD %s\n#define STORE %s\n"
            "#define LANES %d\n%s"
            "void cast(const source *in, result *out, long long count) {\n  long long i = 0;\n",
            cast->from->type, cast->to->type, cast->from->load, cast->to->store, LANES, prelude);
    if (vectorized)
        write_vector_loop(code, cast);
    fputs("  for (; i < count; i++) out[i] = store(load(in[i]));\n}\n", code);
    return fclose(code) == 0;
}

/* The file for `source` in the user's cache, whose folders this makes. */
static bool cache_path(const char *source, char *path, size_t size)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *base = cache && *cache ? cache : getenv("HOME");
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (const char *c = source; *c; c++)
        hash = (hash ^ (unsigned char)*c) * UINT64_C(0x100000001b3);
    if (!base || (size_t)snprintf(path, size, "%s%s/kerf/zoo/%016" PRIx64 ".so", base,
                                  base == cache ? "" : "/.cache", hash) >= size)
        return false;
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return true;
}

/* KERF_FAULTED if the compiler ran and refused the source. */
static kerf_status compile(const char *source, const char *path)
{
    char input[PATH_MAX + 32];
    char output[PATH_MAX + 32];
    snprintf(input, sizeof input, "%s.%d.c", path, getpid());
    snprintf(output, sizeof output, "%s.%d", path, getpid());
    FILE *file = fopen(input, "w");
    if (!file)
        return KERF_UNSUPPORTED;
    fputs(source, file);
    char *const command[] = {"clang", "-w", "-shared", "-fPIC", "-nostartfiles",
                             input,   "-o", output,    NULL};
    pid_t compiler;
    int status;
    const bool ran = fclose(file) == 0 &&
                     posix_spawnp(&compiler, command[0], NULL, NULL, command, environ) == 0 &&
                     waitpid(compiler, &status, 0) == compiler && WIFEXITED(status);
    unlink(input);
    if (ran && WEXITSTATUS(status) != 0)
        return KERF_FAULTED;
    return ran && rename(output, path) == 0 ? KERF_OK : KERF_UNSUPPORTED;
}

static kerf_status obtain(const kerf_call *call, bool vectorized, compiled **function)
{
    char source[2 * sizeof prelude];
    char path[PATH_MAX];
    if (!write_source(kerf_context(call), vectorized, source, sizeof source) ||
        !cache_path(source, path, sizeof path))
        return KERF_UNSUPPORTED;
    kerf_allow_seconds(call, COMPILE_SECONDS);
    const kerf_status status = access(path, R_OK) == 0 ? KERF_OK : compile(source, path);
    if (status == KERF_FAULTED)
        return kerf_fault(call, KERF_BUILD, "the generated code does not compile", NULL);
    void *library = status == KERF_OK ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    *function = library ? (compiled *)dlsym(library, "cast") : NULL;
    return *function ? KERF_OK : KERF_UNSUPPORTED;
}

static pair pairs[PAIRS];

static kerf_status run(const kerf_call *call)
{
    static compiled *loaded[PAIRS][2];
    const int64_t count = count_of(call, "input");
    const bool vectorized = count >= LANES;
    compiled **function = &loaded[(const pair *)kerf_context(call) - pairs][vectorized];
    const kerf_status status = *function ? KERF_OK : obtain(call, vectorized, function);
    if (status == KERF_OK && *function)
        (*function)(kerf_data(call, "input"), kerf_data(call, "output"), count);
    return status;
}

static bool list_pairs(kerf_library *library)
{
    static kerf_kernel kernels[PAIRS];
    size_t count = 0;
    for (const format *from = formats; from < formats + FORMATS; from++) {
        for (const format *to = formats; to < formats + FORMATS; to++) {
            if (from == to)
                continue;
            pair *cast = &pairs[count];
            *cast = (pair){.from = from, .to = to};
            snprintf(cast->name, sizeof cast->name, "cast_%s_%s", kerf_format_of(from->dtype)->name,
                     kerf_format_of(to->dtype)->name);
            kernels[count++] = (kerf_kernel){cast->name,
                                             "cast",
                                             from->dtype,
                                             to->dtype,
                                             .contract = {.narrow = true, .own_heap = true},
                                             .run = run,
                                             .context = cast};
        }
    }
    library->kernels = kernels;
    library->kernel_count = count;
    return true;
}

const kerf_target kerf_plugin = {ZOO_TARGET, .open = list_pairs};
