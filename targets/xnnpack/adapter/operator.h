/* XNNPACK's operators. One named NAME is made by xnn_create_NAME, is given its tensors by
 * xnn_setup_NAME, and runs by xnn_run_operator. A family lists the arguments of the first two. */
#ifndef KERF_TARGETS_XNNPACK_OPERATOR_H
#define KERF_TARGETS_XNNPACK_OPERATOR_H

#include "targets/support/script/script.h"

#include <xnnpack.h>

typedef void xnn_lister(script *s, const kerf_call *call, terms *list);

typedef struct {
    xnn_lister *create; /* all but the operator's address */
    xnn_lister *setup;  /* those between the operator and the pool */
} xnn_family;

/* A kernel's context. A name may end in a variant, as "/depthwise". */
typedef struct {
    const char *name;
    const xnn_family *family;
} xnn_about;

/* The steps of every kernel, and the state that they share. */
typedef struct {
    term handle;
    terms made_from;
} xnn_instance;

void xnn_create(script *s, void *state);
void xnn_run(script *s, const void *state);

typedef struct {
    char name[64];
} xnn_function;

/* `step` is "create" or "setup". */
xnn_function xnn_function_of(const xnn_about *about, const char *step);

/* A size_t, and a uint32_t. A value that does not fit is not a case for XNNPACK. */
term xnn_size(script *s, int64_t value);
term xnn_u32(script *s, int64_t value);

/* A size that is valid for the op when it is 0, and not for XNNPACK. */
term xnn_filled(script *s, int64_t value);

void xnn_add_limits(const kerf_call *call, terms *list);

/* The arguments of a convolution or a fully connected operator from its weights on, flags apart. */
void xnn_add_weights(script *s, const kerf_call *call, terms *list);

/* clang-format off */
extern const xnn_family
    xnn_unary, xnn_clamp, xnn_elu, xnn_leaky_relu, xnn_prelu, xnn_conversion,
    xnn_binary, xnn_clamped_binary, xnn_pad, xnn_fully_connected,
    xnn_convolution, xnn_deconvolution,
    xnn_pooling, xnn_argmax_pooling, xnn_global_pooling,
    xnn_resize, xnn_channel_shuffle, xnn_depth_to_space;
/* clang-format on */

enum { XNN_MAX_KERNELS = 96 };
extern const kerf_kernel xnn_kernels[XNN_MAX_KERNELS + 1]; /* the rest is zeros */

/* Whether the kernel's name has that part: "_nchw". */
bool xnn_named(const kerf_call *call, const char *part);

#endif
