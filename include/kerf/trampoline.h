/* What KERF_CHECKED_CALL is made of. Include kerf/abi.h, and use nothing here by name. */
#ifndef KERF_TRAMPOLINE_H
#define KERF_TRAMPOLINE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { KERF_ABI_MOST_ARGUMENTS = 32 };

typedef void (*kerf_abi_function)(void);

/* Where the arguments of one call site go. The first three fields are the caller's. */
typedef struct kerf_abi_site {
    uint32_t salt, count;
    uint32_t sizes[KERF_ABI_MOST_ARGUMENTS];
    uint32_t state, stack_words;
    uint32_t narrow;                         /* the set of arguments that are 32-bit integers */
    uint32_t slots[KERF_ABI_MOST_ARGUMENTS]; /* of those: the registers count first, then words */
} kerf_abi_site;

/* One call. It lies in the caller's frame, and the trampoline reads it. */
typedef struct kerf_abi_call {
    struct kerf_abi_call *outer;
    kerf_abi_function function;
    const uint32_t *slots;
    uint32_t stack_words, guard_words;
    uint32_t narrow, dirty, sign_mask;
} kerf_abi_call;

/* C cannot name a function's parameter types. So a site first calls a recorder, cast to the type of
 * its function, with one of these tags for each argument. The recorder sees where each arrives, and
 * which integers have lost their upper half. All share a low byte that is odd and below 128, and
 * the salt keeps apart what the stack still holds from another site. */
#define KERF_ABI_LOW_BYTE(index) (65 + 2 * (index))
#define KERF_ABI_TAG(top, index, salt) \
    ((top) + ((salt) % 256) * 0x0001000000010000LL + 0x5a00 + KERF_ABI_LOW_BYTE(index))
#define KERF_ABI_INTEGER_TAG(index, salt) \
    KERF_ABI_TAG(-0x3f00a5a595000000LL + (index)*0x0100000000000000LL, index, salt)
#define KERF_ABI_BYTES_TAG(index, salt) KERF_ABI_TAG(0x6d000000LL, index, salt)
#define KERF_ABI_REAL_TAG(index, salt) (KERF_ABI_LOW_BYTE(index) + ((salt) % 256 + 0.5) / 256)

/* The recorder, or NULL once the site is known. */
kerf_abi_function kerf_abi_recorder(kerf_abi_site *site);

/* Returns what to call, once, in the place of `function`. */
kerf_abi_function kerf_abi_begin(kerf_abi_call *call, const kerf_abi_site *site,
                                 kerf_abi_function function);

#ifdef __cplusplus
}
#endif
#endif
