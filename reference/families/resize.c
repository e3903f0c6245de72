#include "reference/families/resize.h"

const char *const kerf_resize_coordinates[] = {"asymmetric", "half_pixel", "align_corners", NULL};

static bool is_power_of_two_times(int64_t larger, int64_t smaller)
{
    const int64_t ratio = larger / smaller;
    return larger % smaller == 0 && (ratio & (ratio - 1)) == 0;
}

/* x = (output + centre) * from / to - centre */
kerf_coordinate kerf_resize_point(const kerf_value *params, int axis, int64_t output,
                                  long double unit)
{
    enum { ROUNDINGS = 6 };
    const int64_t mode = params[KERF_RESIZE_COORDINATES].value;
    const int64_t last = params[KERF_RESIZED_FROM].at[axis] - 1;
    const int64_t from = last + (mode != KERF_ALIGN_CORNERS);
    const int64_t to = params[KERF_RESIZED_TO].at[axis] - (mode == KERF_ALIGN_CORNERS);
    const long double centre = mode == KERF_HALF_PIXEL ? 0.5L : 0;
    if (last == 0 || output + centre == 0)
        return (kerf_coordinate){0, 0, 0};
    const long double scaled = (output + centre) * from / to;
    const long double x = scaled - centre;
    /* A scale and its inverse are both exact only if they are powers of two. */
    const bool exact = is_power_of_two_times(kerf_max(from, to), kerf_min(from, to));
    const long double gamma = ROUNDINGS * unit / (1 - ROUNDINGS * unit);
    const long double error = exact ? 0 : gamma * fmaxl(scaled, 0.5L);
    return (kerf_coordinate){x, x - error, x + error};
}

kerf_coordinate kerf_resize_source(const kerf_value *params, int axis, int64_t output,
                                   long double unit)
{
    const int64_t last = params[KERF_RESIZED_FROM].at[axis] - 1;
    const kerf_coordinate x = kerf_resize_point(params, axis, output, unit);
    return (kerf_coordinate){fminl(fmaxl(x.exact, 0), last), fminl(fmaxl(x.low, 0), last),
                             fminl(fmaxl(x.high, 0), last)};
}

kerf_coordinate kerf_resize_nearest(const kerf_value *params, int axis, int64_t output)
{
    const long double half = params[KERF_RESIZE_COORDINATES].value == KERF_ASYMMETRIC ? 0 : 0.5L;
    const kerf_coordinate x = kerf_resize_source(params, axis, output, FLT_EPSILON / 2);
    return (kerf_coordinate){floorl(x.exact + half), floorl(x.low + half), floorl(x.high + half)};
}
