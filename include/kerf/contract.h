/* What a kernel's library documents. kerf holds the kernel to this and to no more.
 * A zeroed contract allows no error beyond rounding, and claims nothing about threads. */
#ifndef KERF_CONTRACT_H
#define KERF_CONTRACT_H

#include "kerf/dtype.h"

enum { KERF_MAX_CONTRACT_BYTES = 4096 }; /* for overread_bytes and alignment */
enum { KERF_MAX_BLOCK_SIZES = 4 };

typedef struct kerf_contract {
    /* Bytes that it may read, but not use or write, past the end of a buffer or a row. */
    uint32_t overread_bytes;
    /* Bytes to which each tensor must be aligned: a power of two, or 0 for one scalar. */
    uint32_t alignment;
    /* The error of its elementary functions, such as exp. 0 stands for 1. */
    double ulps;
    /* The narrowest format of any intermediate result. By default the kernel's dtype, and f32 for
     * floating dtypes narrower than that. */
    kerf_dtype accumulator;
    /* It may read, but not use or write, the gaps that strides leave inside a tensor. */
    bool reads_gaps;
    /* Subnormal operands and results may become zero. */
    bool flush_to_zero;
    /* Where the result would be NaN, it may be anything. */
    bool nan_unspecified;
    /* A product with a zero factor may be taken as zero, even if the other is NaN or infinite. */
    bool skips_zeros;
    /* A norm may overflow or underflow where its sum of squares does. */
    bool unscaled_norm;

    /* It may be run from several threads at once, on different tensors. For a kernel with `create`
     * they share one operator. */
    bool concurrent;
    /* It has a thread pool, which the adapter sizes by kerf_pool_threads. */
    bool thread_pool;
    /* The same call twice, without a pool, may give different results within the bounds. */
    bool nondeterministic;
    /* It refuses invalid arguments by calling abort or exit. */
    bool aborts_on_invalid;
    /* It takes no huge tensors, such as one that spans 2 GiB. */
    bool narrow;
    /* A single size or stride may reach 2^31. Otherwise only their products do. */
    bool wide_arguments;
    /* It runs on a runtime that keeps memory from call to call as it sees fit. What it takes from
     * malloc gets no guards, and is not checked for leaks. */
    bool own_heap;

    /* A floating result may be this much further off: by a number, and by a share of its size. */
    double absolute_error, relative_error;
    /* Its error follows the largest inputs and not an element's own terms, as with Winograd, FFT,
     * Strassen or 3M. The number is of roundings at that scale; `true` stands for 1,024. */
    double normwise;
    /* An integer result may be off by this many. */
    uint32_t codes_off;
    /* A variance may be computed as mean(x^2) - mean(x)^2. */
    bool naive_variance;
    /* An exact op, such as neg or floor, may give either zero. */
    bool ignores_zero_sign;
    /* An op that only moves data may change one NaN into another. */
    bool nan_by_class;

    /* It takes only inputs in this range, and no NaN. Set both or neither; one may be infinite. */
    double input_min, input_max;
    /* It takes no NaN and no infinity, as with -ffast-math. */
    bool finite_inputs;
    /* Sizes at which it starts another block, so that kerf tries those beside their multiples. */
    uint32_t block_sizes[KERF_MAX_BLOCK_SIZES];
} kerf_contract;

#ifdef __cplusplus
extern "C" {
#endif

/* Sets one clause as a contract file would. Returns NULL, or what is wrong until the next call. */
const char *kerf_contract_set(kerf_contract *contract, const char *key, const char *value);

/* Copies the last value that a contract file's text gives `key`, which is in lower case. False if
 * it gives none. */
bool kerf_contract_value(const char *text, const char *key, char *value, size_t size);

#ifdef __cplusplus
}
#endif

#endif
