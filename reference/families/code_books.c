#include "kerf/code_books.h"

#include "reference/families/block_formats.h"

#include <string.h>

enum { LOW_BYTE = 2, HALF_ONE = 0x3c00 };

/* The block has the scale 1, and starts with that entry. All its other fields are 0. */
static void read_entry(const kerf_block_format *format, kerf_block_decoder *decode, int64_t entry)
{
    const kerf_code_book *book = format->book;
    uint64_t block[KERF_LONGEST_BLOCK] = {0, HALF_ONE >> 8, [LOW_BYTE] = (uint64_t)entry % 256};
    block[book->high_byte] = (uint64_t)entry / 256;
    _Alignas(float) uint8_t bytes[KERF_LONGEST_BLOCK];
    for (int64_t i = 0; i < format->bytes; i++)
        bytes[i] = (uint8_t)block[i];
    float values[KERF_LONGEST_BLOCK];
    decode(bytes, values, format->values);
    for (int j = 0; j < book->width; j++) {
        int8_t *code = &book->values[entry * book->width + j];
        *code = 1;
        const kerf_block_value one = format->decode(block, j);
        *code = (int8_t)kerf_round(KERF_I8, nearbyint((values[j] - one.offset) / one.code));
    }
}

bool kerf_read_code_book(const char *name, kerf_block_decoder *decode)
{
    for (int choice = 0; kerf_block_format_names[choice]; choice++) {
        const kerf_block_format *format = kerf_block_format_at(choice);
        if (strcmp(kerf_block_format_names[choice], name) != 0 || !format->book ||
            format->scale_byte != 0)
            continue;
        for (int64_t entry = 0; entry < format->book->entries; entry++)
            read_entry(format, decode, entry);
        format->book->known = true;
        return true;
    }
    return false;
}
