#include "harness/call/convention.h"

#include <stdio.h>
#include <string.h>

static kerf_convention own_convention;
kerf_convention *kerf_convention_now = &own_convention;

#ifdef KERF_INTEGER_REGISTERS

enum { VECTOR_REGISTERS = 8, GUARD_WORDS = 32 };
enum { SITE_UNKNOWN, SITE_BEING_WRITTEN, SITE_KNOWN };

_Thread_local kerf_abi_thread kerf_abi_this_thread;

kerf_abi_function kerf_abi_recorder(kerf_abi_site *site)
{
    if (__atomic_load_n(&site->state, __ATOMIC_ACQUIRE) == SITE_KNOWN)
        return NULL;
    kerf_abi_this_thread.probed = site;
    return kerf_abi_record;
}

static bool holds_real(uint64_t word, double value)
{
    const union {
        float value;
        uint32_t bits;
    } single = {(float)value};
    const union {
        double value;
        uint64_t bits;
    } whole = {value};
    return (uint32_t)word == single.bits || word == whole.bits;
}

/* The words that an argument takes on the stack if it starts with `word`, or 0 if it does not. A
 * number may have become an __int128 or a complex one, whose other half is then `next`. */
static uint32_t words_of(const kerf_abi_site *site, int index, uint64_t word, uint64_t next)
{
    const int64_t integer = KERF_ABI_INTEGER_TAG(index, site->salt);
    if ((uint8_t)word == KERF_ABI_LOW_BYTE(index))
        return (site->sizes[index] + 7) / 8 + (word == (uint64_t)integer && next == UINT64_MAX);
    if (site->sizes[index] <= 8 && (holds_real(word, (double)integer) ||
                                    holds_real(word, KERF_ABI_REAL_TAG(index, site->salt))))
        return 1 + (next == 0);
    return 0;
}

static bool is_in_register(const kerf_abi_site *site, int index, const uint64_t *registers)
{
    const int64_t integer = KERF_ABI_INTEGER_TAG(index, site->salt);
    for (int i = 0; i < KERF_INTEGER_REGISTERS + VECTOR_REGISTERS; i++) {
        const uint32_t low = (uint32_t)registers[i];
        if (low == (uint32_t)KERF_ABI_BYTES_TAG(index, site->salt))
            return true;
        if (site->sizes[index] <= 8 &&
            (i < KERF_INTEGER_REGISTERS
                 ? low == (uint32_t)integer || low == (uint16_t)integer || low == (uint8_t)integer
                 : holds_real(registers[i], (double)integer) ||
                       holds_real(registers[i], KERF_ABI_REAL_TAG(index, site->salt))))
            return true;
    }
    return false;
}

/* Too many words only move the canaries up, and too few would lose an argument. So the stack is
 * asked first, since a register may have carried a value there, and an argument that is seen
 * nowhere, such as a bool, gets room for the largest type that it could have become. */
__attribute__((no_sanitize("address", "thread"))) static uint32_t
count_stack_words(const kerf_abi_site *site, const uint64_t *registers, const uint64_t *stack)
{
    enum { LARGEST_NUMBER = 5 }; /* an aligned complex long double */
    uint32_t words = 0;
    for (int index = 0; index < (int)site->count; index++) {
        const uint32_t size = site->sizes[index];
        const uint32_t alignment = size % 64 == 0 ? 64 : size & -size;
        const uint32_t most_padding = -words & (alignment - 1) / 8;
        uint32_t end = 0;
        for (uint32_t at = 0; at <= words + most_padding; at++) {
            const uint32_t taken = words_of(site, index, stack[at], stack[at + 1]);
            end = taken > 0 ? (at > words ? at : words) + taken : end;
        }
        if (end > 0)
            words = end;
        else if (!is_in_register(site, index, registers))
            words += most_padding + (size > 32 ? (size + 7) / 8 : LARGEST_NUMBER);
    }
    return words;
}

__attribute__((no_sanitize("address", "thread"))) void kerf_abi_learn(const uint64_t *registers,
                                                                      const uint64_t *stack)
{
    kerf_abi_site *site = kerf_abi_this_thread.probed;
    uint32_t state = SITE_UNKNOWN;
    if (!__atomic_compare_exchange_n(&site->state, &state, SITE_BEING_WRITTEN, false,
                                     __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE))
        return;
    site->stack_words = count_stack_words(site, registers, stack);
    for (int index = 0; index < (int)site->count; index++) {
        const uint64_t tag = (uint64_t)KERF_ABI_INTEGER_TAG(index, site->salt);
        for (uint32_t slot = 0; slot < KERF_INTEGER_REGISTERS + site->stack_words; slot++) {
            const uint64_t word = slot < KERF_INTEGER_REGISTERS
                                      ? registers[slot]
                                      : stack[slot - KERF_INTEGER_REGISTERS];
            if ((uint32_t)word == (uint32_t)tag) {
                site->narrow |= (uint32_t)(word != tag) << index;
                site->slots[index] = slot;
                break;
            }
        }
    }
    __atomic_store_n(&site->state, SITE_KNOWN, __ATOMIC_RELEASE);
}

kerf_abi_function kerf_abi_begin(kerf_abi_call *call, const kerf_abi_site *site,
                                 kerf_abi_function function)
{
    kerf_convention *convention = kerf_convention_now;
    /* Another thread is still learning it. */
    if (__atomic_load_n(&site->state, __ATOMIC_ACQUIRE) != SITE_KNOWN)
        return function;
    *call = (kerf_abi_call){.outer = kerf_abi_this_thread.pending,
                            .function = function,
                            .slots = site->slots,
                            .stack_words = site->stack_words,
                            .guard_words = GUARD_WORDS,
                            .narrow = site->narrow,
                            .dirty = site->narrow & ~convention->clean,
                            .sign_mask = convention->extends_sign ? UINT32_MAX : 0};
    if (call->dirty & ~__atomic_load_n(&convention->dirtied, __ATOMIC_RELAXED))
        __atomic_fetch_or(&convention->dirtied, call->dirty, __ATOMIC_RELAXED);
    if (call->dirty)
        __atomic_store_n(&convention->dirtied_for, function, __ATOMIC_RELAXED);
    kerf_abi_this_thread.pending = call;
    return kerf_abi_trampoline;
}

#ifndef __x86_64__ /* which has a faster one */
int kerf_convention_call(kerf_abi_function function, const void *argument)
{
    int (*volatile trampoline)(const void *) = (int (*)(const void *))kerf_abi_trampoline;
    kerf_abi_call call = {kerf_abi_this_thread.pending, function, .guard_words = 2};
    kerf_abi_this_thread.pending = &call;
    return trampoline(argument); /* NOLINT(clang-analyzer-core.StackAddressEscape): it takes it */
}
#endif

#else /* There is no trampoline for this machine. */

static const char *const kerf_preserved[] = {NULL};

kerf_abi_function kerf_abi_recorder(kerf_abi_site *site)
{
    (void)site;
    return NULL;
}

kerf_abi_function kerf_abi_begin(kerf_abi_call *call, const kerf_abi_site *site,
                                 kerf_abi_function function)
{
    (void)call;
    (void)site;
    return function;
}

int kerf_convention_call(kerf_abi_function function, const void *argument)
{
    return ((int (*)(const void *))function)(argument);
}

#endif

void kerf_convention_first(uint32_t broken, char *text, size_t size)
{
    if (broken == KERF_WROTE_FRAME)
        snprintf(text, size, "writes to its caller's stack frame");
    else
        snprintf(text, size, "does not preserve %s", kerf_preserved[__builtin_ctz(broken)]);
}

void kerf_convention_others(uint32_t broken, char *text, size_t size)
{
    const uint32_t others = broken & (broken - 1);
    *text = '\0';
    for (int bit = 0; kerf_preserved[bit]; bit++)
        if (others >> bit & 1)
            snprintf(text + strlen(text), size - strlen(text), "%sor %s", *text ? " " : "",
                     kerf_preserved[bit]);
    if (others & KERF_WROTE_FRAME)
        snprintf(text + strlen(text), size - strlen(text),
                 "%sand writes to its caller's stack frame", *text ? " " : "");
}
