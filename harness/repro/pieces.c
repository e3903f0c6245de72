/* Types, numbers, strings and lists as C, for the harness and for every target. */
#include "harness/repro/repro.h"

#include "harness/case/describe.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *kerf_c_type(kerf_dtype dtype)
{
    static const char *const types[KERF_DTYPE_END] = {
        [KERF_F64] = "double",    [KERF_F32] = "float",   [KERF_F16] = "uint16_t",
        [KERF_BF16] = "uint16_t", [KERF_I64] = "int64_t", [KERF_I32] = "int32_t",
        [KERF_I16] = "int16_t",   [KERF_I8] = "int8_t",   [KERF_U16] = "uint16_t",
        [KERF_U32] = "uint32_t"};
    const char *type = types[kerf_format_of(dtype)->scalar];
    return type ? type : "uint8_t";
}

static void add_floating(kerf_dtype dtype, uint64_t bits, kerf_text *text)
{
    const long double value = kerf_decode(dtype, bits);
    const char *suffix = dtype == KERF_F32 ? "f" : "";
    const char *sign = bits >> (8 * kerf_format_of(dtype)->size - 1) ? "-" : "";
    const uint64_t quiet = UINT64_C(1) << (kerf_format_of(dtype)->precision - 2);
    if (isnan(value) && bits % quiet != 0) {
        kerf_text_printf(text, "%s__builtin_nan%s%s(\"0x%" PRIx64 "\")", sign,
                         bits & quiet ? "" : "s", suffix, bits % quiet);
    } else if (!isfinite(value)) {
        kerf_text_printf(text, "%s%s", sign, isnan(value) ? "NAN" : "INFINITY");
    } else {
        const size_t start = text->size;
        kerf_describe_scalar(dtype, bits, text);
        if (strpbrk(text->data + start, ".e"))
            kerf_text_printf(text, "%s", suffix);
    }
}

void kerf_c_scalar(kerf_dtype dtype, uint64_t bits, kerf_text *text)
{
    const kerf_format *format = kerf_format_of(kerf_format_of(dtype)->scalar);
    if (format->floating && format->size >= 4)
        add_floating(format->scalar, bits, text);
    else if (format->floating)
        kerf_text_printf(text, "0x%0*" PRIx64, 2 * (int)format->size, bits);
    else if (kerf_decode(dtype, bits) == INT64_MIN)
        kerf_text_printf(text, "INT64_MIN");
    else
        kerf_describe_scalar(dtype, bits, text);
}

void kerf_c_number(long double value, kerf_text *text)
{
    if (value == (double)value || isnan(value))
        add_floating(KERF_F64, kerf_encode(KERF_F64, value), text);
    else
        kerf_text_printf(text, "%.0Lf", value);
}

bool kerf_is_c_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

bool kerf_c_mentions(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || !kerf_is_c_letter(at[-1])) && !kerf_is_c_letter(at[strlen(name)]))
            return true;
    return false;
}

const char *kerf_repro_numbers(kerf_dtype dtype, const void *values, int count)
{
    const kerf_format *scalar = kerf_format_of(kerf_format_of(dtype)->scalar);
    kerf_text text = {0};
    for (int i = 0; i < count * kerf_format_of(dtype)->parts; i++) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)values + (size_t)i * scalar->size, scalar->size);
        kerf_text_item(&text, ", ", "%s", "");
        const size_t start = text.size;
        kerf_c_scalar(scalar->scalar, bits, &text);
        /* As an argument, a whole number must have its type too. */
        if (scalar->floating && start + strspn(text.data + start, "-0123456789") == text.size)
            kerf_text_printf(&text, "%s", scalar->scalar == KERF_F32 ? ".0f" : ".0");
    }
    return kerf_text_string(&text);
}

const char *kerf_repro_quoted(kerf_repro *repro, const char *text)
{
    kerf_text literal = {0};
    (void)repro;
    kerf_text_add(&literal, "\"", 1);
    for (const char *at = text; *at; at++) {
        const unsigned char letter = (unsigned char)*at;
        if (letter == '\n')
            kerf_text_printf(&literal, "\\n%s", at[1] ? "\"\n    \"" : "");
        else if (letter == '"' || letter == '\\' || (letter == '?' && at[1] == '?'))
            kerf_text_printf(&literal, "\\%c", letter);
        else if (letter < ' ' || letter > '~' || (letter == '{' && islower((unsigned char)at[1])))
            kerf_text_printf(&literal, "\\%03o", letter);
        else
            kerf_text_add(&literal, at, 1);
    }
    kerf_text_add(&literal, "\"", 1);
    return literal.data;
}

const char *kerf_repro_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);
    return text;
}

const char *kerf_repro_list(const char *list, const char *item)
{
    enum { WIDTH = 92, USUAL_START = 32 }; /* the column at which a list is taken to start */
    const char *line = strrchr(list, '\n');
    const size_t column = line ? strlen(line) : USUAL_START + strlen(list);
    const char *comma = column + strcspn(item, "\n") > WIDTH ? ",\n        " : ", ";
    return kerf_repro_text("%s%s%s", list, *list ? comma : "", item);
}
