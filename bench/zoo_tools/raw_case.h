/* A case as a plain fuzzing harness has it: raw bytes that give each parameter, then each stride,
 * and then the values. The op's description stands in for the shapes and clamps that such a
 * harness has written out. */
#ifndef KERF_BENCH_RAW_CASE_H
#define KERF_BENCH_RAW_CASE_H

#include "base/text.h"
#include "harness/case/domain.h"

/* Past its end it reads as zeros. */
typedef struct {
    const uint8_t *at, *end;
} raw_reader;

/* Reads up to the values. False if the case is too large. */
bool raw_read_case(const kerf_domain *domain, raw_reader *raw, kerf_case *it,
                   kerf_geometry *geometry);

/* The bits of the next scalar. */
uint64_t raw_read_scalar(raw_reader *raw, kerf_dtype dtype);

/* The inverse, values included. It drops what the form cannot hold, such as addresses. */
void raw_write_case(const kerf_domain *domain, const kerf_case *it, const kerf_geometry *geometry,
                    kerf_text *raw);

#endif
