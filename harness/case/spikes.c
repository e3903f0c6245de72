#include "harness/case/spikes.h"

#include "base/random.h"

enum { SHORT_AXIS = 16 };

/* Any long one, or else the longest. */
static int draw_axis(const kerf_tensor *view, kerf_random *random)
{
    int chosen = 0;
    int64_t long_ones = 0;
    for (int axis = 0; axis < view->rank; axis++)
        if (view->shape[axis] > SHORT_AXIS ? kerf_one_in(random, ++long_ones)
                                           : view->shape[axis] > view->shape[chosen])
            chosen = axis;
    return chosen;
}

/* Terms are mostly lost or doubled at the ends of a line, in its tail, and where blocks meet. */
static int64_t draw_place(int64_t length, kerf_random *random)
{
    const int64_t block = INT64_C(1) << kerf_below(random, 64 - __builtin_clzll((uint64_t)length));
    const int64_t edge = block * kerf_between(random, 1, length / block) - kerf_below(random, 2);
    const int64_t places[] = {0,    length - 1, length - 1, length - 1 - kerf_below(random, 64),
                              edge, edge,       edge,       kerf_below(random, length)};
    return kerf_clamp(KERF_PICK(random, places), 0, length - 1);
}

void kerf_add_spikes(const kerf_tensor_spec *spec, const kerf_tensor *view, bool tiled,
                     uint64_t *bits, int64_t count)
{
    /* Beside the last, the exponential of any other is 0 in f32. */
    static const double heights[] = {2, 16, 64, 64, 192};
    static const int64_t counts[] = {1, 1, 2, 4, 8, 16};
    const kerf_format *format = kerf_format_of(view->dtype);
    kerf_random random = {spec->seed};
    const int axis = draw_axis(view, &random);
    const int64_t each = KERF_PICK(&random, counts);
    const double usual_height = KERF_PICK(&random, heights);
    const bool mixed = kerf_one_in(&random, 2); /* heights, or signs */
    /* The mean of a long line must not be subnormal in f16. */
    const double scale = kerf_one_in(&random, 4) ? 32 : 1;
    const int64_t length = tiled ? KERF_TILE : view->rank > 0 ? view->shape[axis] : 1;
    int64_t step = format->parts;
    for (int inner = axis + 1; !tiled && inner < view->rank; inner++)
        step *= view->shape[inner];
    for (int64_t outer = 0; outer < count; outer += length * step) {
        for (int64_t i = 0; i < step * kerf_min(each, length); i++) {
            const double size = (double)kerf_between(&random, 1, 2);
            const double height = mixed ? KERF_PICK(&random, heights) : usual_height;
            const double value = spec->fill == KERF_FILL_PEAKS      ? height * (1 + (size - 1) / 32)
                                 : mixed && kerf_one_in(&random, 2) ? -size * scale
                                                                    : size * scale;
            bits[outer + draw_place(length, &random) * step + i % step] =
                kerf_encode(format->scalar, value);
        }
    }
}
