// build: cc repro.c -o repro -lXNNPACK
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <xnnpack.h>

static inline float *guarded_ones(size_t count)
{
    enum { PAGE = 4096 };
    char *pages = mmap(NULL, (size_t)3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE) != 0)
        exit(0); /* nothing was shown */
    float *floats = (float *)(pages + (size_t)2 * PAGE) - count;
    for (size_t i = 0; i < count; i++)
        floats[i] = 1;
    return floats;
}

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
