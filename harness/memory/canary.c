#include "harness/memory/canary.h"

#include <wchar.h>

_Static_assert(sizeof(wchar_t) == 4, "wmemset spreads 32 bits");

uint64_t kerf_canary_bits(kerf_canary canary, kerf_dtype dtype, int salt)
{
    static const uint64_t patterns[KERF_DTYPE_END][2] = {
        [KERF_F64] = {0x7ff4c0dec0dec0d0, 0x7e54c0dec0dec0d0},
        [KERF_F32] = {0x7fa5c0d0, 0x7e55c0d0},
        [KERF_F16] = {0x7d50, 0x7a50},
        [KERF_BF16] = {0x7fa0, 0x7e50},
    };
    static const uint64_t others[] = {0xa5a5a5a5a5a5a5a0, 0x5a5a5a5a5a5a5a50};
    const uint64_t pattern = patterns[kerf_format_of(dtype)->scalar][canary];
    return (pattern ? pattern : kerf_wrap(dtype, others[canary])) + (uint64_t)(salt & 15);
}

void kerf_canary_spread(uint8_t *memory, size_t size, uintptr_t origin, uint64_t bits, size_t width)
{
    for (; width < 8; width *= 2)
        bits |= bits << 8 * width;
    bits = __builtin_rotateright64(bits, 8 * (origin % 8));
    size_t done = 0;
    /* libc's fill has the widest stores that this CPU has. */
    if ((uint32_t)bits == bits >> 32 && (uintptr_t)memory % 4 == 0) {
        wmemset((wchar_t *)memory, (wchar_t)bits, size / 8 * 2);
        done = size / 8 * 8;
    }
    for (; done + 8 <= size; done += 8)
        __builtin_memcpy(memory + done, &bits, 8);
    for (; done < size; done++, bits >>= 8)
        memory[done] = (uint8_t)bits;
}

const uint8_t *kerf_canary_broken(const uint8_t *from, const uint8_t *to, uint32_t bits)
{
    const uint64_t word =
        __builtin_rotateright64((uint64_t)bits << 32 | bits, 8 * ((uintptr_t)from % 4));
    for (uint64_t seen; from + 8 <= to; from += 8) {
        __builtin_memcpy(&seen, from, 8);
        if (seen != word)
            break;
    }
    for (; from < to; from++)
        if (*from != (uint8_t)(bits >> 8 * ((uintptr_t)from % 4)))
            return from;
    return NULL;
}

/* Not inlined, so that its frame lies where the kernel's will. */
__attribute__((noinline)) void kerf_canary_spread_on_stack(kerf_canary canary)
{
    _Alignas(16) uint8_t frames[1 << 13];
    wmemset((wchar_t *)frames, (wchar_t)kerf_canary_bits(canary, KERF_F32, KERF_MAX_TENSORS),
            sizeof frames / 4);
    __asm__ volatile("" : : "r"(frames) : "memory");
}

size_t kerf_first_difference(const uint8_t *a, const uint8_t *b)
{
    size_t offset = 0;
    while (a[offset] == b[offset])
        offset++;
    return offset;
}

size_t kerf_last_difference(const uint8_t *a, const uint8_t *b, size_t size)
{
    while (a[size - 1] == b[size - 1])
        size--;
    return size - 1;
}
