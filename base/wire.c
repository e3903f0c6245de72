#include "base/wire.h"

#include <string.h>

kerf_wire kerf_wire_reader(const void *bytes, size_t size)
{
    const uint8_t *start = bytes ? bytes : (const void *)"";
    return (kerf_wire){.at = start, .end = start + size};
}

void kerf_wire_put(kerf_wire *wire, uint64_t value, size_t width)
{
    uint8_t bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
    kerf_text_add(wire->out, bytes, width);
}

const uint8_t *kerf_wire_take(kerf_wire *wire, size_t size)
{
    if (size > (size_t)(wire->end - wire->at)) {
        wire->broken = true;
        wire->at = wire->end;
        return NULL;
    }
    wire->at += size;
    return wire->at - size;
}

uint64_t kerf_wire_get(kerf_wire *wire, size_t width)
{
    const uint8_t *bytes = kerf_wire_take(wire, width);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < width; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

void kerf_wire_int(kerf_wire *wire, int64_t *value)
{
    if (wire->out)
        kerf_wire_put(wire, (uint64_t)*value, 8);
    else
        *value = (int64_t)kerf_wire_get(wire, 8);
}

uint64_t kerf_wire_small(kerf_wire *wire, uint64_t value)
{
    uint64_t whole = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        const uint64_t rest = value >> shift;
        const uint64_t byte =
            wire->out ? (rest & 0x7f) | (rest > 0x7f ? 0x80 : 0) : kerf_wire_get(wire, 1);
        if (wire->out)
            kerf_wire_put(wire, byte, 1);
        whole |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return whole;
}

void kerf_wire_real(kerf_wire *wire, double *value)
{
    union {
        double value;
        int64_t bits;
    } both = {*value};
    kerf_wire_int(wire, &both.bits);
    *value = both.value;
}

int64_t kerf_wire_bounded(kerf_wire *wire, int64_t value, int64_t limit)
{
    kerf_wire_int(wire, &value);
    if (value >= 0 && value < limit)
        return value;
    wire->broken = true;
    return 0;
}

void kerf_wire_bool(kerf_wire *wire, bool *value)
{
    *value = kerf_wire_bounded(wire, *value, 2) != 0;
}

void kerf_wire_text(kerf_wire *wire, kerf_text *text)
{
    if (wire->out) {
        kerf_wire_put(wire, text->size, 4);
        kerf_text_add(wire->out, text->data, text->size);
        return;
    }
    const size_t size = (size_t)kerf_wire_get(wire, 4);
    const uint8_t *bytes = kerf_wire_take(wire, size);
    kerf_text_clear(text);
    kerf_text_add(text, bytes, bytes ? size : 0);
}

void kerf_wire_chars(kerf_wire *wire, char *array, size_t capacity)
{
    if (wire->out) {
        kerf_wire_text(wire, &(kerf_text){.data = array, .size = strnlen(array, capacity - 1)});
        return;
    }
    kerf_text text = {0};
    kerf_wire_text(wire, &text);
    kerf_copy_string(array, capacity, text.data);
    kerf_text_free(&text);
}

uint64_t kerf_wire_get_below(kerf_wire *wire, size_t width, uint64_t limit)
{
    const uint64_t value = kerf_wire_get(wire, width);
    wire->broken |= value >= limit;
    return limit > 0 ? value % limit : 0;
}
