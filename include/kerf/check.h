/* A check holds a function against its plain twin. docs/checks.md is the manual.
 *
 *     KERF_CHECK(scale, t)
 *     {
 *         const int64_t n = kerf_size(t, "n", 0, 4096);
 *         const float alpha = kerf_number(t, "alpha", -2, 2);
 *         const float *x = kerf_in(t, "x", KERF_F32, n);
 *         float *y = kerf_out(t, "y", KERF_F32, n);
 *         KERF_COMPARE(t, scale_c, scale_avx2, n, alpha, x, y);
 *     }
 *
 * kerf runs the body once for each side, and more often to learn its shapes and its tolerance. So
 * all that the body does must follow from what it draws. kerf owns each buffer, for one run of the
 * body. This header needs gcc or clang, and C11 or C++14. */
#ifndef KERF_CHECK_H
#define KERF_CHECK_H

#include "kerf/abi.h"
#include "kerf/target.h"

typedef struct kerf_check kerf_check;

/* KERF_CHECK(name, t, CLAUSE...) { body }
 * The clauses are those of kerf/contract.h, in any order: `.concurrent = true, .alignment = 32`.
 * A body that returns before it compares declines the case. */
#define KERF_CHECK(name, ...)                                                                \
    static void kerf_body_##name(kerf_check *);                                              \
    __attribute__((constructor)) static void kerf_add_##name(void)                           \
    {                                                                                        \
        static kerf_contract kerf_options;                                                   \
        KERF_EACH(KERF_SET_OPTION, KERF_REST(__VA_ARGS__, .ulps += 0))                       \
        kerf_add_check(KERF_ABI_VERSION, #name, kerf_body_##name, &kerf_options, KERF_HERE); \
    }                                                                                        \
    static void kerf_body_##name(kerf_check *KERF_FIRST(__VA_ARGS__, ~))

/* An integer, and a number, from min to max. The range may follow from earlier draws. */
#define kerf_size(t, name, min, max) \
    kerf_take_size(t, name, (int64_t)(min), (int64_t)(max), KERF_HERE)
#define kerf_number(t, name, min, max) \
    kerf_take_number(t, name, (double)(min), (double)(max), KERF_HERE)

/* One of up to 24 values of any type: kerf_choice(t, "mode", MODE_WRAP, MODE_CLAMP). */
#define kerf_choice(t, name, ...)                                                           \
    __extension__({                                                                         \
        static const char *const kerf_names[] = {KERF_EACH(KERF_QUOTED, __VA_ARGS__) NULL}; \
        int kerf_chosen = kerf_take_choice(t, name, kerf_names, KERF_HERE);                 \
        KERF_EACH(KERF_IF_CHOSEN, __VA_ARGS__)(KERF_FIRST(__VA_ARGS__, ~));                 \
    })

/* kerf_in(t, name, dtype, count, OPTION...), and so on: a guarded buffer of `count` elements. The
 * body may change an input before it compares. */
#define kerf_in(t, name, dtype, ...) KERF_BUFFER(t, name, KERF_DRAWS_IN, dtype, __VA_ARGS__)
#define kerf_out(t, name, dtype, ...) KERF_BUFFER(t, name, KERF_DRAWS_OUT, dtype, __VA_ARGS__)
#define kerf_inout(t, name, dtype, ...) KERF_BUFFER(t, name, KERF_DRAWS_INOUT, dtype, __VA_ARGS__)

/* kerf_scratch(t, name, type, count, OPTION...): guarded memory that is neither filled nor
 * compared, for packed weights, quantized blocks or a workspace. */
#define kerf_scratch(t, name, type, ...)                                                  \
    ((type *)KERF_DRAW_BUFFER(t, name, KERF_DRAWS_SCRATCH, KERF_U8, .size = sizeof(type), \
                              .alignment = __alignof__(type), .count = __VA_ARGS__))

/* The options of a buffer, in any order. */
typedef struct kerf_buffer_options {
    /* The values of an input. By default an integer takes all, and a float those from -1e4 to 1e4
     * that are not minute. With `special` a float takes all, NaN and infinities too. */
    double min, max;
    bool special;
    /* How far an output may be off: the sum of those that are stated. With none, integers must be
     * equal, and kerf measures a tolerance for floats. */
    double absolute, relative, ulps;
    /* It has this many rows of `count` elements, kerf_stride apart. With `reversed`, that stride
     * may be negative. */
    int64_t rows;
    bool reversed;
    size_t alignment; /* in bytes, of the buffer and of each row */

    int64_t count; /* the macros set these two */
    size_t size;
} kerf_buffer_options;

/* The elements from one row of a buffer to the next. */
#define kerf_stride(t, name) kerf_stride_of(t, name, KERF_HERE)

/* States how far the returned value may be off: kerf_returns(t, .relative = 1e-3). */
#define kerf_returns(t, ...)                                  \
    __extension__({                                           \
        kerf_buffer_options kerf_options = kerf_no_options(); \
        KERF_EACH(KERF_SET_OPTION, __VA_ARGS__)               \
        kerf_state_returned(t, &kerf_options, KERF_HERE);     \
    })

/* KERF_COMPARE(t, reference, kernel, ARGUMENT...) calls each with those arguments, and compares
 * what they write and return. Each such line of a check is one kernel. The kernel must also keep
 * the calling convention, as in kerf/abi.h. */
#define KERF_COMPARE(t, reference, kernel, ...) \
    KERF_COMPARE_ON(t, "", reference, kernel, __VA_ARGS__)

/* For a kernel that needs CPU features, as /proc/cpuinfo spells them: "avx2 fma". */
#define KERF_COMPARE_ON(t, cpu_flags, reference, kernel, ...)                                      \
    KERF_TWO_CALLS(t, cpu_flags, #reference, #kernel, reference(__VA_ARGS__), kernel(__VA_ARGS__), \
                   KERF_CHECKED_CALL(kernel, __VA_ARGS__))

/* For two calls that differ in their arguments, or that are not of plain functions. */
#define KERF_COMPARE_CALLS(t, reference_call, kernel_call) \
    KERF_TWO_CALLS(t, "", #reference_call, #kernel_call, reference_call, kernel_call, kernel_call)
#define KERF_COMPARE_CALLS_ON(t, cpu_flags, reference_call, kernel_call)                     \
    KERF_TWO_CALLS(t, cpu_flags, #reference_call, #kernel_call, reference_call, kernel_call, \
                   kernel_call)

#include "kerf/check_macros.h"

#endif
