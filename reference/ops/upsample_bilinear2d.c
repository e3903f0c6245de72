/* docs/ops/movement.md derives the bound. */
#include "reference/families/resize.h"

enum { INPUT };
enum { ROUNDINGS = 14 };

static const kerf_param params[] = {KERF_RESIZE_PARAMS(KERF_HALF_PIXEL), {0}};

static int64_t shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_resized_shape(args, shapes);
    return 64;
}

/* Whether a kernel's coordinate can give the pixel at `i` a weight above 0. */
static bool may_weigh(kerf_coordinate x, int64_t i)
{
    return i > x.low - 1 && i < x.high + 1;
}

static bool must_weigh(kerf_coordinate x, int64_t i)
{
    return i > x.high - 1 && i < x.low + 1;
}

/* The range of the finite pixels that may have weight, and the largest of all that may be read. */
typedef struct {
    long double least, most, largest;
} extremes;

static void add_pixel(const kerf_arithmetic *arithmetic, kerf_coordinate y, kerf_coordinate x,
                      const int64_t *at, double pixel, kerf_real *result, extremes *range)
{
    /* A pixel of weight 0 may still meet a product, or a difference that overflows. */
    if (!isfinite(pixel))
        result->alternatives |= KERF_MAY_BE_NAN;
    else if (2 * fabsl(pixel) * (1 + kerf_gamma(arithmetic, ROUNDINGS)) > arithmetic->highest)
        result->alternatives |= KERF_MAY_OVERFLOW;
    if (isfinite(pixel))
        range->largest = fmaxl(range->largest, fabs(pixel));
    if (!may_weigh(y, at[0]) || !may_weigh(x, at[1]))
        return;
    if (isfinite(pixel))
        *range = (extremes){fminl(range->least, pixel), fmaxl(range->most, pixel), range->largest};
    else if (!must_weigh(y, at[0]) || !must_weigh(x, at[1]))
        result->alternatives |= KERF_OPEN;
    result->value +=
        fmaxl(0, 1 - fabsl(y.exact - at[0])) * fmaxl(0, 1 - fabsl(x.exact - at[1])) * pixel;
}

/* output = sum over pixels (i, j) of max(0, 1 - |y - i|) * max(0, 1 - |x - j|) * input[i, j] */
static kerf_real element(const kerf_reference *reference, const int64_t *index)
{
    const kerf_arithmetic *arithmetic = &reference->arithmetic;
    const kerf_value *p = reference->args.params;
    const int64_t *size = p[KERF_RESIZED_FROM].at;
    const long double unit = fminl(arithmetic->unit, FLT_EPSILON / 2);
    const kerf_coordinate y = kerf_resize_source(p, 0, index[2], unit);
    const kerf_coordinate x = kerf_resize_source(p, 1, index[3], unit);
    kerf_real result = {0};
    extremes range = {INFINITY, -INFINITY};
    int64_t at[KERF_MAX_RANK] = {index[0], index[1]};
    for (at[2] = kerf_max(0, (int64_t)ceill(y.low) - 1); at[2] < size[0] && at[2] <= y.high + 1;
         at[2]++)
        for (at[3] = kerf_max(0, (int64_t)ceill(x.low) - 1); at[3] < size[1] && at[3] <= x.high + 1;
             at[3]++)
            add_pixel(arithmetic, y, x, at + 2, kerf_at(reference, INPUT, at), &result, &range);
    if (!isfinite(result.value))
        return result;
    const long double drift =
        fmaxl(y.high - y.exact, y.exact - y.low) + fmaxl(x.high - x.exact, x.exact - x.low);
    result.error = drift * (range.most - range.least) +
                   kerf_gamma(arithmetic, ROUNDINGS) * range.largest + ROUNDINGS * arithmetic->tiny;
    return result;
}

const kerf_op kerf_op_upsample_bilinear2d = {
    .name = "upsample_bilinear2d",
    .formula = "output = input at another size, from the four pixels around",
    .authority = "ONNX, PyTorch",
    .dtypes = KERF_FLOATS,
    .params = params,
    .tensors = kerf_unary_tensors,
    .shape = shape,
    .real = element,
};
