#include "reference/decode.h"

#include "reference/vectors.h"

typedef uint32_t words __attribute__((vector_size(4 * KERF_WIDTH)));
typedef float singles __attribute__((vector_size(4 * KERF_WIDTH)));

#define WORDS_AT(bits) __builtin_convertvector(KERF_MASK_AT(bits), words)
#define WIDENED(x) __builtin_convertvector((singles)(x), kerf_vec)

KERF_WIDEST static void decode_floats(kerf_dtype scalar, const uint64_t *bits, double *values,
                                      int64_t count)
{
    for (int64_t i = 0; scalar == KERF_F64 && i < count; i += KERF_WIDTH)
        KERF_MASK_AT(values + i) = KERF_MASK_AT(bits + i);
    for (int64_t i = 0; scalar == KERF_F32 && i < count; i += KERF_WIDTH)
        KERF_VEC_AT(values + i) = WIDENED(WORDS_AT(bits + i));
    for (int64_t i = 0; scalar == KERF_BF16 && i < count; i += KERF_WIDTH)
        KERF_VEC_AT(values + i) = WIDENED(WORDS_AT(bits + i) << 16);
    /* Its fields go into those of an f32, whose exponent has 112 more bias. */
    for (int64_t i = 0; scalar == KERF_F16 && i < count; i += KERF_WIDTH) {
        const words half = WORDS_AT(bits + i);
        const words special = (words)((half & 0x7c00) == 0x7c00) & 0x7f800000;
        KERF_VEC_AT(values + i) =
            WIDENED((half & 0x8000) << 16 | (half & 0x7fff) << 13 | special) * 0x1p112;
    }
}

/* Of those that an i32 holds. */
KERF_WIDEST static void decode_integers(int size, bool is_signed, const uint64_t *bits,
                                        double *values, int64_t count)
{
    typedef int32_t integers __attribute__((vector_size(4 * KERF_WIDTH)));
    const uint32_t mask = UINT32_MAX >> (32 - 8 * size);
    const uint32_t sign = is_signed ? mask / 2 + 1 : 0;
    for (int64_t i = 0; i < count; i += KERF_WIDTH)
        KERF_VEC_AT(values + i) = __builtin_convertvector(
            (integers)(((WORDS_AT(bits + i) & mask) ^ sign) - sign), kerf_vec);
}

void kerf_decode_all(kerf_dtype scalar, const uint64_t *bits, double *values, int64_t count)
{
    const kerf_format *format = scalar <= KERF_BF16 ? NULL : kerf_format_of(scalar);
    if (!format)
        decode_floats(scalar, bits, values, count);
    else if (!format->floating && format->size <= 4 && scalar != KERF_U32 && scalar != KERF_BOOL)
        decode_integers((int)format->size, format->lowest < 0, bits, values, count);
    else
        for (int64_t i = 0; i < count; i++)
            values[i] = (double)kerf_decode(scalar, bits[i]);
}
