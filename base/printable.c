#include "base/printable.h"

#include <locale.h>
#include <wchar.h>
#include <wctype.h>

void kerf_make_printable(kerf_text *text)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t before = uselocale(utf8);
    for (size_t at = 0, length; at < text->size; at += length) {
        wchar_t c = 0;
        length = mbrtowc(&c, text->data + at, text->size - at, &(mbstate_t){0});
        const bool is_blank = c == '\n' || c == '\t' || (c == '\r' && text->data[at + 1] == '\n');
        if (!is_blank && !iswprint((wint_t)c)) {
            text->data[at] = '?';
            length = 1;
        }
    }
    uselocale(before);
}
