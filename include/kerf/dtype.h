/* Number formats: what each dtype can hold, and how its bits map to values.
 * Everything returned here is static. */
#ifndef KERF_DTYPE_H
#define KERF_DTYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Plugins hold these numbers, so a new dtype goes last. */
typedef enum kerf_dtype {
    KERF_NO_DTYPE,
    KERF_F64,
    KERF_F32,
    KERF_F16,
    KERF_BF16,
    KERF_F8E4M3FN,
    KERF_F8E5M2,
    KERF_I64,
    KERF_I32,
    KERF_I16,
    KERF_I8,
    KERF_U8,
    KERF_BOOL,
    KERF_C64,
    KERF_C128,
    KERF_U16,
    KERF_U32,
    KERF_DTYPE_END
} kerf_dtype;

/* Sets of dtypes, one bit each. */
#define KERF_DTYPE_BIT(dtype) (UINT32_C(1) << (dtype))
#define KERF_DTYPE_SPAN(first, last) (KERF_DTYPE_BIT((last) + 1) - KERF_DTYPE_BIT(first))
#define KERF_FLOATS KERF_DTYPE_SPAN(KERF_F64, KERF_BF16)
#define KERF_INTEGERS (KERF_DTYPE_SPAN(KERF_I64, KERF_U8) | KERF_DTYPE_SPAN(KERF_U16, KERF_U32))
#define KERF_COMPLEXES KERF_DTYPE_SPAN(KERF_C64, KERF_C128)
#define KERF_ALL_DTYPES KERF_DTYPE_SPAN(KERF_F64, KERF_U32)

/* An element is one scalar, or two for a complex dtype. The numeric fields describe a scalar. */
typedef struct kerf_format {
    const char *name;
    size_t size;       /* bytes in an element */
    int parts;         /* scalars in an element */
    kerf_dtype scalar; /* the dtype of each of them */
    bool floating;
    bool has_infinity;
    int precision;    /* significant bits, the hidden one included */
    int min_exponent; /* the smallest normal value is 2^min_exponent */
    long double lowest, highest;
} kerf_format;

const kerf_format *kerf_format_of(kerf_dtype dtype);

/* KERF_NO_DTYPE if there is none of that name. */
kerf_dtype kerf_dtype_named(const char *name);

/* The exact value of a scalar, whose bits are the low bits of `bits`. */
long double kerf_decode(kerf_dtype dtype, uint64_t bits);

/* A floating format rounds to nearest, ties to even, and overflows to infinity (to NaN if it has
 * none). An integer format truncates and saturates, and takes NaN to 0. bool is value != 0. */
uint64_t kerf_encode(kerf_dtype dtype, long double value);

/* As kerf_encode then kerf_decode, but overflow gives an infinity in every floating format. */
long double kerf_round(kerf_dtype dtype, long double value);

/* The spacing of a floating format's values at the magnitude of `value`. */
long double kerf_ulp(kerf_dtype dtype, long double value);

/* The bits of `value` modulo the width of an integer format. */
uint64_t kerf_wrap(kerf_dtype dtype, uint64_t value);

#ifdef __cplusplus
}
#endif
#endif
