/* XNNPACK's functions, which are looked up at run time so that --library can replace the library,
 * and the adapters that call them. */
#ifndef KERF_TARGETS_XNNPACK_API_H
#define KERF_TARGETS_XNNPACK_API_H

#include "kerf/target.h"

#include <xnnpack.h>

/* clang-format off */
#define XNN_OPERATOR(X, name) X(create_##name) X(setup_##name)
#define XNN_FUNCTIONS(X) \
    X(initialize) X(run_operator) X(delete_operator) \
    XNN_OPERATOR(X, convolution2d_nhwc_f32) \
    XNN_OPERATOR(X, deconvolution2d_nhwc_f32) \
    XNN_OPERATOR(X, max_pooling2d_nhwc_f32) \
    XNN_OPERATOR(X, average_pooling2d_nhwc_f32) \
    XNN_OPERATOR(X, constant_pad_nd_x8) \
    XNN_OPERATOR(X, constant_pad_nd_x16) \
    XNN_OPERATOR(X, constant_pad_nd_x32) \
    XNN_OPERATOR(X, softmax_nc_f32) \
    XNN_OPERATOR(X, add_nd_f32) \
    XNN_OPERATOR(X, multiply_nd_f32) \
    XNN_OPERATOR(X, convert_nc_f32_f16) \
    XNN_OPERATOR(X, convert_nc_f16_f32)
/* clang-format on */

#define XNN_MEMBER(name) __typeof__(xnn_##name) *(name);
extern struct xnn_api {
    XNN_FUNCTIONS(XNN_MEMBER)
} xnn;

/* Runs the operator if `status`, that of creating it and setting it up, allows. Then deletes it. */
kerf_status xnn_finish(xnn_operator_t op, enum xnn_status status);

static inline float xnn_output_min(const kerf_call *call)
{
    return (float)kerf_scalar(call, "output_min");
}

static inline float xnn_output_max(const kerf_call *call)
{
    return (float)kerf_scalar(call, "output_max");
}

/* A convolution kernel's context points to its flags. */
kerf_status xnn_convolution(const kerf_call *call);
kerf_status xnn_deconvolution(const kerf_call *call);
kerf_status xnn_max_pooling(const kerf_call *call);
kerf_status xnn_average_pooling(const kerf_call *call);
kerf_status xnn_constant_pad(const kerf_call *call);
kerf_status xnn_softmax(const kerf_call *call);
kerf_status xnn_add(const kerf_call *call);
kerf_status xnn_multiply(const kerf_call *call);
kerf_status xnn_convert(const kerf_call *call);

#endif
