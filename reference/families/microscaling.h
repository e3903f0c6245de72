/* The number formats of the OCP's Microscaling specification, version 1.0, and NVFP4. A block of
 * narrow elements shares one scale. docs/ops/quantized.md describes them. */
#ifndef KERF_REFERENCE_MICROSCALING_H
#define KERF_REFERENCE_MICROSCALING_H

#include "reference/families/common.h"

typedef enum {
    KERF_MXFP4,
    KERF_MXFP6_E2M3,
    KERF_MXFP6_E3M2,
    KERF_MXFP8_E4M3,
    KERF_MXFP8_E5M2,
    KERF_MXINT8,
    KERF_NVFP4
} kerf_mx_format;

extern const char *const kerf_mx_names[];

typedef struct {
    int64_t block; /* elements */
    int bits, fraction_bits, min_exponent;
    double highest;
} kerf_mx_layout;

const kerf_mx_layout *kerf_mx_layout_of(kerf_mx_format format);

/* The values of one element's bits, and of a scale's. */
double kerf_mx_element(kerf_mx_format format, uint64_t code);
double kerf_mx_scale(kerf_mx_format format, uint64_t byte);

/* Element `i` of a tensor of codes. Those of four bits share a byte, the first in its low half. */
double kerf_mx_element_at(kerf_mx_format format, const uint64_t *bytes, int64_t i);

/* Sets the shapes of a tensor of codes and, after it, of their scales. */
void kerf_mx_shapes(kerf_mx_format format, int64_t rows, int64_t blocks, kerf_shape *shapes);

/* For `constrain`: clears the top bits of six-bit codes, and the sign of NVFP4's scales. */
void kerf_mx_clear_unused(kerf_mx_format format, const kerf_tensor *tensor, bool scales,
                          uint64_t *bytes);

/* An e8m0 scale in [2^-30, 2^30), so that no product overflows or underflows. One that lies there
 * is kept. */
uint64_t kerf_moderate_e8m0(uint64_t byte);

#endif
