/* What the layer, RMS, group and batch norms share, forward and backward. */
#ifndef KERF_REFERENCE_NORMALIZATION_H
#define KERF_REFERENCE_NORMALIZATION_H

#include "reference/families/moments.h"

/* The tensors of a forward pass and of a backward pass begin alike. */
enum { KERF_NORM_INPUT, KERF_NORM_WEIGHT, KERF_NORM_BIAS, KERF_NORM_OUTPUT };
enum {
    KERF_NORM_GRAD_OUTPUT = KERF_NORM_WEIGHT + 1,
    KERF_NORM_GRAD_INPUT,
    KERF_NORM_GRAD_WEIGHT,
    KERF_NORM_GRAD_BIAS
};

/* clang-format off */
#define KERF_NORM_TENSORS {"input"}, {"weight"}, {"bias"}, {"output", KERF_OUTPUT}
#define KERF_NORM_GRAD_TENSORS {"input"}, {"weight"}, {"grad_output"}, \
    {"grad_input", KERF_OUTPUT}, {"grad_weight", KERF_OUTPUT}
#define KERF_NORM_GRAD_BIAS_TENSOR {"grad_bias", KERF_OUTPUT}
/* The plain value is near the usual 1e-5, and every dtype holds it. */
#define KERF_EPS_PARAM {"eps", KERF_SCALAR, .plain = 0x1p-17, .range = kerf_fraction_range}
/* clang-format on */

extern const kerf_operand kerf_norm_tensors[], kerf_norm_grad_tensors[];

kerf_range kerf_fraction_range(const kerf_args *args, int axis); /* 0 to 1 */

/* The input is seen as [outer, channels, inner], with a weight and a bias for each channel. */
typedef struct kerf_norm {
    kerf_shape input, affine; /* the shapes of the input, and of the weight and the bias */
    int64_t outer, channels, inner;
    int64_t group; /* so many neighbouring channels share their statistics */
    bool pooled;   /* and so do all outer indices */
    bool centered; /* the mean is subtracted, and there is a tensor for the bias */
    bool weighted, biased, backward;
    double eps;
    int given; /* the tensor of each channel's mean, before that of its variance; 0 for none */
} kerf_norm;

int64_t kerf_norm_shape(kerf_norm norm, kerf_shape *shapes);

/* The elements that share their statistics with the one at `position`. */
kerf_line kerf_norm_line(const kerf_norm *norm, int64_t position);

/* An element of the output, or of any of the gradients. */
kerf_real kerf_norm_element(const kerf_reference *reference, kerf_norm norm, const int64_t *index);

#endif
