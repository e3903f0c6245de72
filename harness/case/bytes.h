/* Cases as bytes, for the engines, the corpus and the workers. docs/cases.md gives the format. */
#ifndef KERF_CASE_BYTES_H
#define KERF_CASE_BYTES_H

#include "base/text.h"
#include "harness/case/domain.h"

enum { KERF_MAX_CASE_BYTES = 1 << 16 };

/* Replaces `bytes`. */
void kerf_case_to_bytes(const kerf_case *it, kerf_text *bytes);

bool kerf_has_case_magic(const void *bytes, size_t size);

/* For saved cases. The result still needs kerf_domain_admits or kerf_repair. */
bool kerf_case_from_bytes(const void *bytes, size_t size, kerf_case *it, kerf_error *error);

/* Reads whatever can be read of damaged bytes. The op is NULL if that is not among it. */
void kerf_case_salvage(const void *bytes, size_t size, kerf_case *it);

#endif
