#include "base/printable.h"

/* The length of the character that starts here, or 0 if it is none that XML and terminals take. */
static size_t printable_length(const uint8_t *at)
{
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (at[0] < 0x80)
        return (at[0] >= ' ' && at[0] != 0x7f) || at[0] == '\n' || at[0] == '\t' ||
               (at[0] == '\r' && at[1] == '\n');
    const size_t length = (size_t)__builtin_clz(~((uint32_t)at[0] << 24));
    if (length < 2 || length > 4)
        return 0;
    uint32_t code = at[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    const bool is_surrogate = code >> 11 == 0xd800 >> 11;
    return code < least[length] || code > 0x10ffff || is_surrogate || code >> 1 == 0xffff >> 1
               ? 0
               : length;
}

void kerf_make_printable(kerf_text *text)
{
    for (size_t at = 0, length; at < text->size; at += length) {
        length = printable_length((const uint8_t *)text->data + at);
        if (length == 0) {
            text->data[at] = '?';
            length = 1;
        }
    }
}
