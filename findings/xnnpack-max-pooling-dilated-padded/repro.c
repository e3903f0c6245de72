// build: cc repro.c -o repro -lXNNPACK
#include <math.h>
#include <xnnpack.h>

/* Two images of one pixel each. Both outputs of the first image must be its pixel. */
int main(void)
{
    const float input[8] = {1, 2};
    float output[8] = {0};
    xnn_operator_t op;
    if (xnn_initialize(NULL) ||
        xnn_create_max_pooling2d_nhwc_f32(0, 1, 0, 1, 1, 2, 1, 1, 2, 1, 1, 1, 1, -INFINITY,
                                          INFINITY, 0, &op) ||
        xnn_setup_max_pooling2d_nhwc_f32(op, 2, 1, 1, input, output, NULL) ||
        xnn_run_operator(op, NULL))
        return 0; /* a refusal is no fault */
    return output[0] != 1 || output[1] != 1;
}
