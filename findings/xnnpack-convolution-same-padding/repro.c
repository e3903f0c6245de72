// build: cc repro.c -o repro -lXNNPACK
#include <math.h>
#include <xnnpack.h>

/* A 1x2 kernel at stride 2x1 on a 2x1 input: the one output is the first pixel times the first
 * weight. */
int main(void)
{
    const float input[8] = {5, 7};
    const float weight[8] = {1, 1};
    float output[8] = {0};
    xnn_operator_t op;
    if (xnn_initialize(NULL) ||
        xnn_create_convolution2d_nhwc_f32(0, 0, 0, 0, 1, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, weight, NULL,
                                          -INFINITY, INFINITY, XNN_FLAG_TENSORFLOW_SAME_PADDING,
                                          &op) ||
        xnn_setup_convolution2d_nhwc_f32(op, 1, 2, 1, input, output, NULL) ||
        xnn_run_operator(op, NULL))
        return 0; /* a refusal is no fault */
    return output[0] != 5;
}
