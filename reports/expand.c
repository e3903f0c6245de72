#include "reports/expand.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { SHORT_REVISION = 12 };

kerf_grouped kerf_group_digits(int64_t count)
{
    char digits[24];
    kerf_grouped grouped = {""};
    const int size = snprintf(digits, sizeof digits, "%" PRId64, count);
    for (int from = 0, to = 0; from < size; from++) {
        if (from > 0 && (size - from) % 3 == 0)
            grouped.text[to++] = ',';
        grouped.text[to++] = digits[from];
    }
    return grouped;
}

void kerf_as_line(kerf_text *out, const char *value)
{
    const size_t start = out->size;
    kerf_text_add(out, value, strlen(value));
    for (char *at = out->data + start; (at = strpbrk(at, "\n\r\t"));)
        *at = ' ';
}

void kerf_as_markdown(kerf_text *out, const char *value)
{
    for (const char *at = value; *at; at++) {
        const bool in_word =
            at > value && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (strchr("\\`*[]<>|&~$", *at) || (*at == '_' && !in_word))
            kerf_text_add(out, "\\", 1);
        kerf_text_add(out, strchr("\n\r\t", *at) ? " " : at, 1);
    }
}

void kerf_as_xml(kerf_text *out, const char *value)
{
    while (*value) {
        const size_t plain = strcspn(value, "<>&\"");
        kerf_text_add(out, value, plain);
        value += plain;
        if (*value)
            kerf_text_printf(out, "&#%d;", *value++);
    }
}

static void add_value(kerf_text *out, kerf_escaper *escape, const char *field, const kerf_row *row)
{
    char revision[SHORT_REVISION + 1];
    if (field[0] == '#') {
        escape(out, kerf_group_digits(kerf_row_int(row, field + 1)).text);
    } else if (field[0] == '%') {
        const double percent = 100 * kerf_row_real(row, field + 1);
        kerf_text_printf(out, "%.*f%%", percent < 9.95, percent);
    } else if (field[0] == '?') {
        escape(out, *kerf_row_text(row, field + 1) ? ", " : "");
    } else if (field[0] == '~') {
        const char *whole = kerf_row_text(row, field + 1);
        KERF_SET_STRING(revision, whole);
        escape(out, whole[strspn(whole, "0123456789abcdef")] ? whole : revision);
    } else {
        escape(out, kerf_row_text(row, field));
    }
}

void kerf_expand(kerf_text *out, kerf_escaper *escape, const char *template, const kerf_row *row)
{
    for (const char *open; (open = strchr(template, '{'));) {
        char field[32];
        const size_t size = strcspn(open, "}");
        kerf_text_add(out, template, (size_t)(open - template));
        kerf_copy_string(field, size < sizeof field ? size : sizeof field, open + 1);
        add_value(out, escape, field, row);
        template = open + size + 1;
    }
    kerf_text_add(out, template, strlen(template));
}
