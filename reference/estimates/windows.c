/* The estimators of the convolutions and the average poolings. They take one window at a time, and
 * go through all planes for it. */
#include "reference/estimates/sums.h"
#include "reference/families/convolution.h"
#include "reference/families/pooling.h"

kerf_estimator kerf_estimate_convolution, kerf_estimate_average_pooling;

enum { MOST_TAPS = 1 << 12 };

typedef struct {
    kerf_windows windows;
    int64_t index[KERF_MAX_WINDOW_AXES];
    int64_t corner; /* the position under the window's first tap that is inside the input */
    struct inside {
        int64_t first, count;
    } taps[KERF_MAX_WINDOW_AXES];
} cursor;

/* In the input from the corner on, and in a filter. */
static kerf_distances starts[MOST_TAPS];

static inline struct inside taps_inside(int64_t start, int64_t dilation, int64_t kernel,
                                        int64_t size)
{
    if (start >= 0 && start + (kernel - 1) * dilation < size)
        return (struct inside){0, kernel};
    const int64_t first = start >= 0 ? 0 : (dilation - 1 - start) / dilation;
    const int64_t end = start >= size ? 0 : kerf_min((size - 1 - start) / dilation + 1, kernel);
    return end > first ? (struct inside){first, end - first} : (struct inside){0, 0};
}

static int64_t list_starts(const cursor *at)
{
    const kerf_value *p = at->windows.params;
    int64_t count = 1;
    starts[0] = (kerf_distances){0, 0};
    for (int axis = 0; axis < at->windows.axes; axis++) {
        const struct inside taps = at->taps[axis];
        for (int64_t outer = count - 1; outer >= 0; outer--) {
            const kerf_distances from = {starts[outer].a * at->windows.size[axis],
                                         starts[outer].b * p[KERF_KERNEL].at[axis] + taps.first};
            for (int64_t tap = 0; tap < taps.count; tap++)
                starts[outer * taps.count + tap] =
                    (kerf_distances){from.a + tap * p[KERF_DILATION].at[axis], from.b + tap};
        }
        count *= taps.count;
    }
    return count;
}

/* Sets the corner, and the summer's starts, for the window at the cursor's index. */
static inline void enter_window(cursor *at, kerf_summer *summer)
{
    const kerf_value *p = at->windows.params;
    bool changed = summer->starts != starts;
    at->corner = 0;
    for (int axis = 0; axis < at->windows.axes; axis++) {
        const int64_t dilation = p[KERF_DILATION].at[axis];
        const int64_t start = at->windows.start[axis] + at->index[axis] * p[KERF_STRIDE].at[axis];
        const struct inside taps =
            taps_inside(start, dilation, p[KERF_KERNEL].at[axis], at->windows.size[axis]);
        changed |= taps.first != at->taps[axis].first || taps.count != at->taps[axis].count;
        at->taps[axis] = taps;
        at->corner = at->corner * at->windows.size[axis] +
                     (taps.count > 0 ? start + taps.first * dilation : 0);
    }
    if (changed) {
        kerf_summer_flush(summer);
        summer->starts = starts;
        summer->start_count = list_starts(at);
    }
}

static inline void next_window(cursor *at)
{
    kerf_next_index(at->index, at->windows.count, at->windows.axes);
}

static int64_t count_unfinite(const double *values, int64_t first, int64_t count, int64_t step)
{
    int64_t unfinite = 0;
    for (int64_t i = 0; i < count; i++)
        unfinite += !(fabs(values[first + i * step]) <= DBL_MAX);
    return unfinite;
}

/* A kernel may multiply the padding by its weights, and get NaN from one that is not finite. */
static void loosen_for_padding(const kerf_summer *summer, int64_t filter, int64_t taps,
                               kerf_estimate *estimate)
{
    int64_t outside = count_unfinite(summer->b, filter, taps * summer->length, 1);
    for (int64_t i = 0; outside > 0 && i < summer->start_count; i++)
        outside -= count_unfinite(summer->b, filter + starts[i].b, summer->length, taps);
    if (outside > 0)
        estimate->alternatives |= summer->nan_unspecified ? KERF_OPEN : KERF_MAY_BE_NAN;
}

bool kerf_estimate_convolution(const kerf_reference *reference, kerf_estimate *estimates)
{
    const kerf_value *p = reference->args.params;
    cursor at = {kerf_windows_of(&reference->args, KERF_CONV_INPUT, KERF_CONV_OUTPUT)};
    if (at.windows.taps > MOST_TAPS)
        return false;
    const double *bias = reference->values[KERF_CONV_BIAS];
    const int64_t batch = p[KERF_CONV_BATCH].value;
    const int64_t groups = p[KERF_CONV_GROUPS].value;
    const int64_t outputs = p[KERF_CONV_OUTPUTS].value;
    const int64_t filter = p[KERF_CONV_INPUTS].value * at.windows.taps;
    const int64_t group = p[KERF_CONV_INPUTS].value * at.windows.plane_size;
    const int64_t windows = at.windows.plane_windows;
    kerf_summer summer = kerf_summer_for(reference, &p[KERF_CONV_MIN]);
    summer.a = reference->values[KERF_CONV_INPUT];
    summer.b = reference->values[KERF_CONV_WEIGHT];
    summer.length = p[KERF_CONV_INPUTS].value;
    summer.step = (kerf_distances){at.windows.plane_size, at.windows.taps};
    summer.has_rest = p[KERF_CONV_HAS_BIAS].value;
    const bool padding_matters = count_unfinite(summer.b, 0, groups * outputs * filter, 1) > 0 &&
                                 summer.low == -INFINITY && summer.high == INFINITY;
    for (int64_t w = 0; w < windows; w++, next_window(&at)) {
        enter_window(&at, &summer);
        kerf_estimate *next = estimates + w;
        for (int64_t n = 0; n < batch; n++)
            for (int64_t g = 0; g < groups; g++)
                for (int64_t o = g * outputs; o < (g + 1) * outputs; o++, next += windows)
                    kerf_summer_add(
                        &summer, (kerf_distances){(n * groups + g) * group + at.corner, o * filter},
                        summer.has_rest ? bias[o] : 0, next);
        if (!padding_matters || summer.start_count == at.windows.taps)
            continue;
        kerf_summer_flush(&summer);
        for (int64_t plane = 0; plane < batch * groups * outputs; plane++)
            if (!estimates[plane * windows + w].alternatives)
                loosen_for_padding(&summer, plane % (groups * outputs) * filter, at.windows.taps,
                                   &estimates[plane * windows + w]);
    }
    kerf_summer_flush(&summer);
    return true;
}

bool kerf_estimate_average_pooling(const kerf_reference *reference, kerf_estimate *estimates)
{
    const kerf_value *p = reference->args.params;
    cursor at = {kerf_windows_of(&reference->args, KERF_POOL_INPUT, KERF_POOL_OUTPUT)};
    if (at.windows.taps > MOST_TAPS)
        return false;
    const int64_t planes = p[KERF_POOL_BATCH].value * p[KERF_POOL_CHANNELS].value;
    const int64_t windows = at.windows.plane_windows;
    kerf_summer summer = kerf_summer_for(reference, &p[KERF_POOL_MIN]);
    summer.a = reference->values[KERF_POOL_INPUT];
    summer.roundings = 2;
    int64_t divisor = 1;
    for (int64_t w = 0; w < windows; w++, next_window(&at)) {
        enter_window(&at, &summer);
        const int64_t count = p[KERF_AVERAGE_COUNTS_PAD].value
                                  ? kerf_padded_taps(p, at.windows.axes, at.index)
                                  : summer.start_count;
        if (count != divisor && count > 0) {
            kerf_summer_flush(&summer);
            divisor = count;
            summer.factor = 1 / (double)count;
        }
        for (int64_t plane = 0; plane < planes; plane++) {
            kerf_estimate *result = &estimates[plane * windows + w];
            if (count == 0)
                *result = (kerf_estimate){.alternatives = KERF_OPEN};
            else
                kerf_summer_add(&summer,
                                (kerf_distances){plane * at.windows.plane_size + at.corner}, 0,
                                result);
        }
    }
    kerf_summer_flush(&summer);
    return true;
}
