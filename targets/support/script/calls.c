/* Making a call through libffi, or writing it down. */
#include "targets/support/script/state.h"

#include <dlfcn.h>
#include <ffi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUFFER_ALIGNMENT = 64 };

bool script_refuse(kerf_library *library, const char *format, ...)
{
    static char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    library->error = text;
    return false;
}

bool script_open(kerf_library *library, const char *path)
{
    script_library.handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return script_library.handle || script_refuse(library, "%s", dlerror());
}

void *script_symbol(const char *name)
{
    return dlsym(script_library.handle, name);
}

const char *script_file_of(const char *symbol)
{
    Dl_info info;
    return dladdr(script_symbol(symbol), &info) ? info.dli_fname : "";
}

const kerf_call *script_call(const script *s)
{
    return s->call;
}

bool script_live(const script *s)
{
    return !s->repro && s->status == KERF_OK;
}

void script_needs(script *s, bool condition)
{
    if (condition || s->status != KERF_OK)
        return;
    script_write(s, "return UNSUPPORTED;");
    s->status = KERF_UNSUPPORTED;
}

/* False if this build of the library lacks the function. */
static bool invoke(const char *function, const term *arguments, int64_t *result)
{
    ffi_type *types[SCRIPT_MAX_TERMS];
    void *values[SCRIPT_MAX_TERMS];
    unsigned count = 0;
    for (; arguments[count].kind; count++) {
        types[count] = arguments[count].kind == TERM_FLOAT ? &ffi_type_float : &ffi_type_sint64;
        values[count] = (void *)&arguments[count].word;
    }
    void *code = script_symbol(function);
    ffi_cif signature;
    if (!code ||
        ffi_prep_cif(&signature, FFI_DEFAULT_ABI, count, &ffi_type_sint64, types) != FFI_OK)
        return false;
    ffi_call(&signature, FFI_FN(code), result, values);
    return true;
}

static int64_t result_of(script *s, const char *function, const term *arguments)
{
    int64_t result = 0;
    if (script_live(s))
        script_needs(s, invoke(function, arguments, &result));
    return result;
}

static const char *spelled_call(script *s, const char *function, const term *arguments)
{
    return SCRIPT_TEXT(s, "%s(%s)", function, script_spelled(arguments, SCRIPT_MAX_TERMS));
}

void script_check(script *s, const char *function, const term *arguments)
{
    script_write(s, "TRY(%s);", spelled_call(s, function, arguments));
    const int32_t status = (int32_t)result_of(s, function, arguments);
    if (status != 0)
        s->status = status == script_library.invalid.word ? KERF_INVALID : KERF_UNSUPPORTED;
}

void script_do(script *s, const char *function, const term *arguments)
{
    script_write(s, "%s;", spelled_call(s, function, arguments));
    result_of(s, function, arguments);
}

term script_get(script *s, const char *type, const char *function, const term *arguments)
{
    const char *name = script_declare(s, type, spelled_call(s, function, arguments));
    return (term){TERM_WORD, {.word = result_of(s, function, arguments)}, name};
}

term script_owned(script *s, const char *function, term object)
{
    if (s->owned_count == SCRIPT_MAX_OWNED) {
        fputs("this adapter needs a larger SCRIPT_MAX_OWNED\n", stderr);
        abort();
    }
    if (s->status == KERF_OK) {
        s->owned[s->owned_count].function = function;
        s->owned[s->owned_count++].object = object;
    }
    return object;
}

term script_buffer(script *s, term size)
{
    const char *value = spelled_call(s, "guarded_allocate", TERMS(size, number(BUFFER_ALIGNMENT)));
    term buffer = {TERM_WORD, {.word = 0}, script_declare(s, "void *", value)};
    if (script_live(s)) {
        buffer.pointer = kerf_allocate((size_t)size.word, BUFFER_ALIGNMENT);
        script_needs(s, buffer.pointer != NULL);
    }
    return script_owned(s, NULL, buffer);
}

void script_end(script *s)
{
    while (s->owned_count > 0) {
        const char *function = s->owned[--s->owned_count].function;
        const term object = s->owned[s->owned_count].object;
        int64_t ignored;
        if (s->repro)
            (s->creating ? kerf_repro_destroy : kerf_repro_run)(
                s->repro, "%s(%s);", function ? function : "guarded_free", object.text);
        else if (function)
            invoke(function, TERMS(object), &ignored);
        else
            kerf_free(object.pointer);
    }
}
