/* Fields in a byte stream, the same on every machine: little-endian integers and strings with their
 * length. One function describes a record for both directions, by calling these on each field. */
#ifndef KERF_BASE_WIRE_H
#define KERF_BASE_WIRE_H

#include "base/text.h"

typedef struct {
    kerf_text *out; /* writes if set, and otherwise reads */
    const uint8_t *at, *end;
    bool broken; /* a read went past the end or out of range; it gave zero */
} kerf_wire;

kerf_wire kerf_wire_reader(const void *bytes, size_t size);

void kerf_wire_put(kerf_wire *wire, uint64_t value, size_t width);
uint64_t kerf_wire_get(kerf_wire *wire, size_t width);
uint64_t kerf_wire_get_below(kerf_wire *wire, size_t width, uint64_t limit); /* or it is broken */

/* Reads `size` bytes in place. NULL if there are not so many. */
const uint8_t *kerf_wire_take(kerf_wire *wire, size_t size);

void kerf_wire_int(kerf_wire *wire, int64_t *value);
/* For numbers that are mostly small and not negative: seven bits to a byte. Returns what was read,
 * or `value` when writing. */
uint64_t kerf_wire_small(kerf_wire *wire, uint64_t value);
void kerf_wire_real(kerf_wire *wire, double *value);
void kerf_wire_bool(kerf_wire *wire, bool *value);
void kerf_wire_text(kerf_wire *wire, kerf_text *text);
void kerf_wire_chars(kerf_wire *wire, char *array, size_t capacity);
#define KERF_WIRE_CHARS(wire, array) kerf_wire_chars(wire, array, sizeof(array))

/* An integer or enum in 0..limit-1. Returns what was read, or `value` when writing. */
int64_t kerf_wire_bounded(kerf_wire *wire, int64_t value, int64_t limit);

#endif
