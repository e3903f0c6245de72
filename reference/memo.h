/* The cache behind kerf_remember. Whoever asks a reference owns one, zeroed at first. */
#ifndef KERF_REFERENCE_MEMO_H
#define KERF_REFERENCE_MEMO_H

#include "kerf/op.h"

enum { KERF_MEMO_SLOTS = 4099 }; /* a prime, so that evenly spaced keys spread out */

struct kerf_memo {
    uint64_t generation;
    struct kerf_memo_slot {
        uint64_t generation;
        int64_t key;
        kerf_real reals[KERF_MEMO_REALS];
    } slots[KERF_MEMO_SLOTS];
};

/* Call before each case. */
void kerf_memo_forget(kerf_memo *memo);

#endif
