/* A result that follows from a prefix of a line. The state is remembered along the way, so an
 * element costs a few steps when its neighbours have been asked for. */
#ifndef KERF_REFERENCE_SCAN_H
#define KERF_REFERENCE_SCAN_H

#include "reference/families/line.h"

enum { KERF_SCAN_STRETCH = 32 }; /* steps between two remembered states */

typedef struct kerf_scan {
    void (*step)(const kerf_reference *reference, int64_t position, void *state);
    size_t size; /* of the state, and the same for all scans of one case */
} kerf_scan;

/* Takes `state`, which holds the start, through the first `count` elements of the line. */
void kerf_scan_prefix(const kerf_reference *reference, kerf_scan scan, const kerf_line *line,
                      int64_t count, void *state);

/* Likewise for the line along the op's axis, up to and with the element at `index`. */
void kerf_scan_to(const kerf_reference *reference, kerf_scan scan, const int64_t *index,
                  void *state);

/* The shape rule of a scan from one tensor to another. */
int64_t kerf_scan_shape(const kerf_args *args, kerf_shape *shapes);

#endif
