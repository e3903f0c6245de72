// build: cc repro.c -o repro -lXNNPACK
#include "../guarded.h"

#include <math.h>
#include <xnnpack.h>

/* One pixel, followed by the extra bytes that XNNPACK may read. */
int main(void)
{
    const float *input = guarded_ones(1 + XNN_EXTRA_BYTES / sizeof(float));
    float output[8];
    xnn_operator_t op;
    if (!xnn_initialize(NULL) &&
        !xnn_create_max_pooling2d_nhwc_f32(0, 0, 0, 0, 1, 2, 1, 1, 1, 3, 1, 1, 1, -INFINITY,
                                           INFINITY, XNN_FLAG_TENSORFLOW_SAME_PADDING, &op) &&
        !xnn_setup_max_pooling2d_nhwc_f32(op, 1, 1, 1, input, output, NULL))
        xnn_run_operator(op, NULL);
    return 0;
}
