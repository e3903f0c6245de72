/* What the fuzzers of kerf's own parsers share. Each stops, as a crash, where a property fails. */
#ifndef KERF_TESTS_FUZZ_SUPPORT_H
#define KERF_TESTS_FUZZ_SUPPORT_H

#include "base/text.h"
#include "harness/generate/generate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

void require(bool holds, const char *property, const char *detail);

/* Every op, each in a few of its dtypes. */
const kerf_domain *all_domains(int *count);

/* A case of any op and scenario, at times with explicit values. NULL if none came up. */
const kerf_case *any_case(kerf_random *random);

/* A case that a reader has accepted can be described, and comes back from both formats. */
void check_saving(const kerf_case *it);

/* Replaces `cut` bytes at `at`, if the result has room. Returns the new size. */
size_t splice_in(uint8_t *data, size_t size, size_t room, size_t at, size_t cut, const char *bytes,
                 size_t count);

/* Inserts one of the words, or makes one of libFuzzer's changes. */
size_t mutate_with_words(uint8_t *data, size_t size, size_t room, kerf_random *random,
                         const char *const *words, size_t count);

#endif
