/* Arguments: their values where calls are made, and their spelling in a repro. */
#include "targets/support/script/state.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(void *) == sizeof(int64_t), "terms are passed as on 64-bit Linux");

enum { LONGEST_TEXT = 2048, LINE_WIDTH = 96 };

static int count_of(const term *list)
{
    int count = 0;
    while (list[count].kind)
        count++;
    return count;
}

void terms_add(terms *list, const term *more)
{
    int count = count_of(list->at);
    for (; more->kind && count < SCRIPT_MAX_TERMS; more++)
        list->at[count++] = *more;
}

void *script_room(script *s, size_t size)
{
    const size_t rounded = (size + sizeof(max_align_t) - 1) & -sizeof(max_align_t);
    if (rounded > SCRIPT_ROOM - s->used) {
        fputs("this adapter needs a larger SCRIPT_ROOM\n", stderr);
        abort();
    }
    s->used += rounded;
    return memset(s->room + s->used - rounded, 0, size);
}

const char *script_text(script *s, const char *format, ...)
{
    if (!s->repro)
        return NULL;
    char text[LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const size_t size = strlen(text) + 1;
    return memcpy(script_room(s, size), text, size);
}

/* Breaks a long line after a comma. */
static void wrap(char *text)
{
    static const char indent[] = "\n       ";
    char *line = text;
    while (strcspn(line, "\n") > LINE_WIDTH && strlen(text) + sizeof indent < LONGEST_TEXT) {
        char *comma = memrchr(line, ',', LINE_WIDTH);
        if (!comma)
            return;
        memmove(comma + sizeof indent, comma + 1, strlen(comma + 1) + 1);
        memcpy(comma + 1, indent, sizeof indent - 1);
        line = comma + 2;
    }
}

void script_write(script *s, const char *format, ...)
{
    if (!s->repro || s->status != KERF_OK)
        return;
    char text[LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    wrap(text);
    (s->creating ? kerf_repro_create : kerf_repro_run)(s->repro, "%s", text);
}

const char *script_spelled(script *s, term value)
{
    if (value.text || !s->repro)
        return value.text;
    if (value.kind == TERM_WORD)
        return script_text(s, "%" PRId64, value.word);
    if (isnan(value.single))
        return "NAN";
    if (isinf(value.single))
        return value.single < 0 ? "-INFINITY" : "INFINITY";
    /* Nine digits give any float back. */
    const char *digits = script_text(s, "%.9g", (double)value.single);
    return script_text(s, "%s%sf", digits, strpbrk(digits, ".e") ? "" : ".0");
}

const char *script_joined(script *s, const term *list, int count)
{
    char text[LONGEST_TEXT] = "";
    for (int i = 0; s->repro && i < count && list[i].kind; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", i ? ", " : "",
                 script_spelled(s, list[i]));
    return script_text(s, "%s", text);
}

/* A dnnl_memory_t is named memory1, and a struct ggml_tensor * is named tensor2. */
const char *script_declare(script *s, const char *type, const char *value)
{
    if (!s->repro)
        return NULL;
    const char *stem = strchr(type, '_') ? strchr(type, '_') + 1 : "data";
    stem = strcmp(stem, "t") == 0 ? type : stem;
    int length = (int)strcspn(stem, " ");
    length -= length > 2 && strncmp(stem + length - 2, "_t", 2) == 0 ? 2 : 0;
    const char *name = script_text(s, "%.*s%d", length, stem, ++s->names);
    const char *declared = script_text(s, "%s%s%s", type, strchr(type, '*') ? "" : " ", name);
    if (s->creating)
        kerf_repro_head(s->repro, "static %s;", declared);
    if (value)
        script_write(s, "%s = %s;", s->creating ? name : declared, value);
    else if (!s->creating)
        script_write(s, "%s;", declared);
    return name;
}

static term address(void *pointer, const char *text)
{
    return (term){TERM_WORD, {.pointer = pointer}, text};
}

term script_tensor(script *s, const char *name)
{
    return address(kerf_data(s->call, name), name);
}

term script_variable(script *s, const char *type, size_t size)
{
    const char *name = script_declare(s, type, NULL);
    return address(s->repro ? NULL : script_room(s, size), script_text(s, "&%s", name));
}

term script_load(script *s, term variable)
{
    return s->repro ? address(NULL, variable.text + 1) : address(*(void **)variable.pointer, NULL);
}

term script_array(script *s, const char *type, int members, const term *words)
{
    const int count = count_of(words);
    if (s->repro) {
        char text[LONGEST_TEXT] = "";
        for (int i = 0; i < count; i += members)
            snprintf(text + strlen(text), sizeof text - strlen(text),
                     members > 1 ? "%s{%s}" : "%s%s", i ? ", " : "",
                     script_joined(s, words + i, members));
        return address(NULL, script_text(s, "(%s){%s}", type, count ? text : "0"));
    }
    int64_t *array = script_room(s, (size_t)count * sizeof *array);
    for (int i = 0; i < count; i++)
        array[i] = words[i].word;
    return address(array, NULL);
}

term script_numbers(script *s, const char *type, const int64_t *values, int count)
{
    terms list = {0};
    for (int i = 0; i < count; i++)
        list.at[i] = number(values[i]);
    return script_array(s, type, 1, list.at);
}

term script_gathered(script *s, const char *type, size_t size, const term *addresses)
{
    terms values = {0};
    const int count = count_of(addresses);
    char *array = script_room(s, (size_t)count * size);
    for (int i = 0; i < count; i++) {
        values.at[i] = address(NULL, script_text(s, "*%s", addresses[i].text));
        if (script_live(s))
            memcpy(array + (size_t)i * size, addresses[i].pointer, size);
    }
    return s->repro ? script_array(s, type, 1, values.at) : address(array, NULL);
}

term script_or(script *s, term a, term b)
{
    if (a.word == 0 || b.word == 0)
        return b.word == 0 ? a : b;
    return (term){TERM_WORD,
                  {.word = a.word | b.word},
                  script_text(s, "%s | %s", script_spelled(s, a), script_spelled(s, b))};
}

term script_offset(script *s, term pointer, int64_t bytes)
{
    return (term){TERM_WORD,
                  {.word = pointer.word + bytes},
                  script_text(s, "(void *)((char *)%s + %" PRId64 ")", pointer.text, bytes)};
}

void script_assign(script *s, term object, const char *member, size_t offset, term value)
{
    if (script_live(s))
        memcpy((char *)object.pointer + offset, &value.word, sizeof value.word);
    script_write(s, "%s->%s = %s;", object.text, member, script_spelled(s, value));
}
