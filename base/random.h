/* Seeded random numbers (SplitMix64) and hashing (FNV-1a). Saved cases and finding ids depend on
 * both, so neither may change. */
#ifndef KERF_BASE_RANDOM_H
#define KERF_BASE_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} kerf_random;

static inline uint64_t kerf_scramble(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

static inline uint64_t kerf_random_bits(kerf_random *random)
{
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    return kerf_scramble(random->state);
}

/* 0..count-1, for a count of 1 to 2^32. */
static inline int64_t kerf_below(kerf_random *random, int64_t count)
{
    return (int64_t)((kerf_random_bits(random) >> 32) * (uint64_t)count >> 32);
}

static inline int64_t kerf_between(kerf_random *random, int64_t low, int64_t high)
{
    return low + kerf_below(random, high - low + 1);
}

static inline bool kerf_one_in(kerf_random *random, int64_t count)
{
    return kerf_below(random, count) == 0;
}

/* In [-1, 1). */
static inline double kerf_signed_unit(kerf_random *random)
{
    return (double)(int64_t)(kerf_random_bits(random) >> 10) * 0x1p-53 - 1;
}

#define KERF_PICK(random, array) ((array)[kerf_below(random, sizeof(array) / sizeof((array)[0]))])

static inline uint64_t kerf_hash_number(uint64_t hash, uint64_t number)
{
    return kerf_scramble(hash * UINT64_C(0x9e3779b97f4a7c15) + number + 1);
}

static inline uint64_t kerf_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return kerf_hash_number(hash, size);
}

static inline uint64_t kerf_hash_string(uint64_t hash, const char *text)
{
    return kerf_hash_bytes(hash, text, __builtin_strlen(text));
}

#endif
