/* The checks of the calling convention. This file, convention.c and the trampoline for the machine
 * are also part of a repro, so they need nothing else of the harness. */
#ifndef KERF_CALL_CONVENTION_H
#define KERF_CALL_CONVENTION_H

#include "kerf/trampoline.h"

#include <stdbool.h>
#include <stddef.h>

/* What checked calls are to do, and what they have seen. All threads share it. */
typedef struct {
    uint32_t broken;  /* the bits of kerf_preserved, and KERF_WROTE_FRAME */
    uint32_t dirtied; /* the arguments whose upper half got garbage; bit 0 is the first */
    kerf_abi_function broken_by, dirtied_for;
    bool saw_negative; /* a 32-bit argument had its top bit set */
    uint32_t clean;    /* the arguments that are to get none */
    bool extends_sign; /* of those, rather than zeros */
} kerf_convention;

extern kerf_convention *kerf_convention_now;

/* Calls a function of one pointer with the checks of the registers. */
int kerf_convention_call(kerf_abi_function function, const void *argument);

/* Each writes a few words on what `broken` holds: on its first bit, and on the others. */
void kerf_convention_first(uint32_t broken, char *text, size_t size);
void kerf_convention_others(uint32_t broken, char *text, size_t size);

/* --- Between convention.c and a trampoline ---------------------------------------------------- */

enum { KERF_WROTE_FRAME = 1 << 30 };

#if defined(__x86_64__)
#define KERF_INTEGER_REGISTERS 6
#elif defined(__aarch64__)
#define KERF_INTEGER_REGISTERS 8
#endif

#ifdef KERF_INTEGER_REGISTERS
/* The names of what a function must preserve, by their bit. It ends with NULL. */
extern const char *const kerf_preserved[];

/* Takes the thread's pending call. It copies the arguments on the stack to below a row of canaries,
 * sets the upper halves, and puts a value of its own into each callee-saved register. Afterwards it
 * notes what has changed, and restores all. It touches no register that holds another argument or
 * a result, so it cannot call C. */
void kerf_abi_trampoline(void);

/* Hands kerf_abi_learn the integer and then the first 8 bytes of the vector registers that take
 * arguments, and the arguments on the stack. */
void kerf_abi_record(void);
void kerf_abi_learn(const uint64_t *registers, const uint64_t *stack);

typedef struct {
    kerf_abi_call *pending; /* the innermost whose arguments are being evaluated */
    void *frame;            /* of the innermost trampoline, for when no register can be trusted */
    kerf_abi_site *probed;
} kerf_abi_thread;

extern _Thread_local kerf_abi_thread kerf_abi_this_thread
    __attribute__((tls_model("initial-exec")));

/* For the assembler. */
#define KERF_ABI_OFFSETS                                                                  \
    ".set .Lpending, 0; .set .Lframe, 8; .set .Lbroken, 0; .set .Lbroken_by, 8\n"         \
    ".set .Lsaw_negative, 24\n"                                                           \
    ".set .Louter, 0; .set .Lfunction, 8; .set .Lslots, 16; .set .Lstack_words, 24\n"     \
    ".set .Lguard_words, 28; .set .Lnarrow, 32; .set .Ldirty, 36; .set .Lsign_mask, 40\n" \
    ".set .Lwrote_frame, 1 << 30; .set .Lgarbage, 0x5eadbeef; .set .Lcanary, 0x0badc0de5ca1ab1f\n"
_Static_assert(offsetof(kerf_convention, saw_negative) == 24 &&
                   offsetof(kerf_abi_call, sign_mask) == 40,
               "KERF_ABI_OFFSETS must follow the structs");
#endif

#endif
