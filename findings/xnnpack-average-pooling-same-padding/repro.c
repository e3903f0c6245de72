// build: cc repro.c -o repro -lXNNPACK
#include <math.h>
#include <xnnpack.h>

/* A 1x2 window at stride 2x1 on a 2x1 input: the one output is the first pixel. */
int main(void)
{
    const float input[8] = {5, 7};
    float output[8] = {0};
    xnn_operator_t op;
    if (xnn_initialize(NULL) ||
        xnn_create_average_pooling2d_nhwc_f32(0, 0, 0, 0, 1, 2, 2, 1, 1, 1, 1, -INFINITY, INFINITY,
                                              XNN_FLAG_TENSORFLOW_SAME_PADDING, &op) ||
        xnn_setup_average_pooling2d_nhwc_f32(op, 1, 2, 1, input, output, NULL) ||
        xnn_run_operator(op, NULL))
        return 0; /* a refusal is no fault */
    return output[0] != 5;
}
