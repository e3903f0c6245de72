#include "reference/memo.h"

void kerf_memo_forget(kerf_memo *memo)
{
    memo->generation++;
}

kerf_real *kerf_remember(const kerf_reference *reference, int64_t key, bool *known)
{
    kerf_memo *memo = reference->memo;
    struct kerf_memo_slot *slot = &memo->slots[(uint64_t)key % KERF_MEMO_SLOTS];
    *known = slot->generation == memo->generation && slot->key == key;
    slot->generation = memo->generation;
    slot->key = key;
    return slot->reals;
}
