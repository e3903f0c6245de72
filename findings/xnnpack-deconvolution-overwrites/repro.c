// build: cc repro.c -o repro -lXNNPACK
#include <math.h>
#include <xnnpack.h>

/* A 3x1 kernel at stride 3 spreads one pixel over three rows, of which the padding cuts two. */
int main(void)
{
    const float input[8] = {1};
    const float weight[8] = {1, 2, 3};
    float output[64] = {0};
    xnn_operator_t op;
    if (xnn_initialize(NULL) ||
        xnn_create_deconvolution2d_nhwc_f32(2, 0, 0, 0, 3, 1, 3, 1, 1, 1, 1, 1, 1, 1, 1, weight,
                                            NULL, -INFINITY, INFINITY, 0, &op) ||
        xnn_setup_deconvolution2d_nhwc_f32(op, 1, 1, 1, 0, 0, input, output, NULL) ||
        xnn_run_operator(op, NULL))
        return 0; /* a refusal is no fault */
    return output[0] != 3 || output[1] != 0 || output[2] != 0;
}
