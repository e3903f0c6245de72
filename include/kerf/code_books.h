/* Most of ggml's IQ formats store indices into a code book. kerf has no copy of those books, so a
 * target hands them over. Until it has, no value in such a format is judged. */
#ifndef KERF_CODE_BOOKS_H
#define KERF_CODE_BOOKS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Turns blocks into `count` values, as ggml's dequantize_row_iq2_xs does. */
typedef void kerf_block_decoder(const void *blocks, float *values, int64_t count);

/* Reads the book of a format, such as "iq2_xs", by decoding one block for each entry. Call it from
 * the target's `open`. False if the format has no book of its own: iq1_m uses that of iq1_s. */
bool kerf_read_code_book(const char *format, kerf_block_decoder *decode);

#ifdef __cplusplus
}
#endif
#endif
