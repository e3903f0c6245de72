/* Cases as bytes, for the engines, the corpus and the workers. docs/cases.md gives the format. */
#ifndef KERF_CASE_BYTES_H
#define KERF_CASE_BYTES_H

#include "harness/base/text.h"
#include "harness/case/generate.h"

enum { KERF_MAX_CASE_BYTES = 1 << 16 };

/* Replaces `bytes`. */
void kerf_case_to_bytes(const kerf_case *it, kerf_text *bytes);

bool kerf_has_case_magic(const void *bytes, size_t size);

/* For saved cases. The result still needs kerf_domain_admits or kerf_repair. */
bool kerf_case_from_bytes(const void *bytes, size_t size, kerf_case *it, kerf_error *error);

/* For the engines: any byte string gives a valid case of one of the domains, whose index is
 * returned. -1 only if that domain has no small case. */
int kerf_case_from_any_bytes(const kerf_domain *domains, int count, const void *bytes, size_t size,
                             kerf_case *it);

#endif
