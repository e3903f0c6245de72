/* ggml's block formats. A block is a run of bytes, one in each uint64_t. docs/ops/quantized.md
 * describes them. Everything returned here is static. */
#ifndef KERF_REFERENCE_BLOCK_FORMATS_H
#define KERF_REFERENCE_BLOCK_FORMATS_H

#include "reference/families/common.h"

enum { KERF_LONGEST_BLOCK = 256 };

/* scale * code + offset. The code is exact in f32, and includes the scales of a block's parts. */
typedef struct {
    double scale, code, offset;
} kerf_block_value;

/* Vectors of `width` values. An entry's index has 8 bits in a block's byte 2, and the rest in
 * `high_byte`. */
typedef struct {
    int entries, width, high_byte;
    bool known;
    int8_t *values;
} kerf_code_book;

typedef struct kerf_block_format {
    int64_t values, bytes;
    kerf_block_value (*decode)(const uint64_t *block, int64_t j);
    int64_t scale_byte;                      /* where its scale starts; an offset's scale follows */
    const struct kerf_block_format *partner; /* the other factor's format, in a product */
    kerf_code_book *book;                    /* or NULL */
} kerf_block_format;

/* The partners. After its scale, q8_1 has an f16 for the sum of its values. q8_K has an f32 scale,
 * and ends with the sum of each 16 codes as an i16. */
extern const kerf_block_format kerf_q8_0, kerf_q8_1, kerf_q8_k;

double kerf_half_at(const uint64_t *bytes);

/* An op's first parameter is the format. */
extern const char *const kerf_block_format_names[];
/* clang-format off */
#define KERF_BLOCK_FORMAT_PARAM {"format", KERF_CHOICE, .choices = kerf_block_format_names}
/* clang-format on */
const kerf_block_format *kerf_block_format_at(int64_t choice);

static inline const kerf_block_format *kerf_block_format_of(const kerf_args *args)
{
    return kerf_block_format_at(args->params[0].value);
}

static inline bool kerf_can_decode(const kerf_block_format *format)
{
    return !format->book || format->book->known;
}

/* Value `i` of a run of blocks. */
static inline kerf_block_value kerf_block_value_at(const kerf_block_format *format,
                                                   const uint64_t *blocks, int64_t i)
{
    return format->decode(&blocks[i / format->values * format->bytes], i % format->values);
}

/* For `constrain`. Scales become finite and sums of codes true. In a factor of a product, 8-bit
 * codes are not -128, and a scale that is wider than f16 lies in [2^-30, 2^30) or is 0. */
void kerf_constrain_blocks(const kerf_block_format *format, const kerf_tensor *tensor, bool factor,
                           uint64_t *bytes);

#endif
