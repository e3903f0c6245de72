/* Correct kernels for one format. The including file has defined `real` and `stored`, the
 * conversions widen() and narrow() between them, NAME, DTYPE, SMALLEST_NORMAL and FLUSHES. */
#include "census.h"

#include <stdio.h>
#include <xmmintrin.h>

#define FLUSHING 0x8040U /* the bits of MXCSR for results and for operands */

static real get(const kerf_tensor *tensor, int64_t offset)
{
    return widen(((const stored *)tensor->data)[offset]);
}

static void put(const kerf_tensor *tensor, int64_t offset, real value)
{
    ((stored *)tensor->data)[offset] = narrow(value);
}

static real total(const method *how, const term *from, int64_t count, real start)
{
    const real sum = sum_in_order(how, from, count, start);
    /* The census reads every term again, so it looks at the first sums of a call only. */
    if (sums_in_call++ < CENSUS_SUMS) {
        const unsigned mode = _mm_getcsr();
        _mm_setcsr(mode & ~FLUSHING);
        note_sum(from, count, sum);
        _mm_setcsr(mode);
    }
    return sum;
}

/* alpha * the sum of `terms` + beta * old, with Netlib's rules for a zero alpha or beta. */
static real update(const method *how, real alpha, int64_t count, real beta, real old)
{
    enum { PANEL = 48 };
    const real start = beta == 0 ? 0 : beta * old;
    if (alpha == 0 || count == 0)
        return start;
    for (int64_t i = 0; how->is[SCALING] != LATE && i < count; i++)
        *(how->is[SCALING] == ON_FIRST ? &terms[i].first : &terms[i].second) *= alpha;
    if (!how->is[SEEDED]) {
        const real sum = total(how, terms, count, 0) * (how->is[SCALING] == LATE ? alpha : 1);
        return beta == 0 ? sum : multiply_add(how, beta, old, sum);
    }
    if (how->is[SCALING] != LATE)
        return total(how, terms, count, start);
    real sum = start;
    for (int64_t i = 0; i < count; i += PANEL)
        sum = multiply_add(how, alpha, total(how, terms + i, kerf_min(count - i, PANEL), 0), sum);
    return sum;
}

static kerf_tensor matrix(const kerf_call *call, const char *name, const char *transpose)
{
    const kerf_tensor *m = kerf_tensor_of(call, name);
    if (kerf_is(call, transpose, "none"))
        return *m;
    return (kerf_tensor){
        m->data, m->dtype, 2, {m->shape[1], m->shape[0]}, {m->strides[1], m->strides[0]}};
}

static void gemm(const kerf_call *call, const method *how)
{
    const kerf_tensor a = matrix(call, "a", "trans_a");
    const kerf_tensor b = matrix(call, "b", "trans_b");
    const kerf_tensor *c = kerf_tensor_of(call, "c");
    const real alpha = (real)kerf_scalar(call, "alpha");
    const real beta = (real)kerf_scalar(call, "beta");
    for (int64_t i = 0; i < c->shape[0]; i++) {
        for (int64_t j = 0; j < c->shape[1]; j++) {
            for (int64_t l = 0; l < a.shape[1]; l++)
                terms[l] = (term){get(&a, i * a.strides[0] + l * a.strides[1]),
                                  get(&b, l * b.strides[0] + j * b.strides[1])};
            const int64_t at = i * c->strides[0] + j * c->strides[1];
            put(c, at, update(how, alpha, a.shape[1], beta, get(c, at)));
        }
    }
}

static void gemv(const kerf_call *call, const method *how)
{
    const kerf_tensor a = matrix(call, "a", "trans");
    const kerf_tensor *x = kerf_tensor_of(call, "x");
    const kerf_tensor *y = kerf_tensor_of(call, "y");
    const real alpha = (real)kerf_scalar(call, "alpha");
    const real beta = (real)kerf_scalar(call, "beta");
    for (int64_t i = 0; a.shape[1] > 0 && i < a.shape[0]; i++) {
        for (int64_t j = 0; j < a.shape[1]; j++)
            terms[j] = (term){get(&a, i * a.strides[0] + j * a.strides[1]), get(x, j)};
        put(y, i, update(how, alpha, a.shape[1], beta, get(y, i)));
    }
}

static void dot(const kerf_call *call, const method *how)
{
    const kerf_tensor *x = kerf_tensor_of(call, "x");
    const kerf_tensor *y = kerf_tensor_of(call, "y");
    for (int64_t i = 0; i < x->shape[0]; i++)
        terms[i] = (term){get(x, i), get(y, i)};
    put(kerf_tensor_of(call, "result"), 0, total(how, terms, x->shape[0], 0));
}

static void axpy(const kerf_call *call, const method *how)
{
    const kerf_tensor *x = kerf_tensor_of(call, "x");
    const kerf_tensor *y = kerf_tensor_of(call, "y");
    const real alpha = (real)kerf_scalar(call, "alpha");
    for (int64_t i = 0; alpha != 0 && i < x->shape[0]; i++)
        put(y, i, multiply_add(how, alpha, get(x, i), get(y, i)));
}

static void nrm2(const kerf_call *call, const method *how)
{
    const kerf_tensor *x = kerf_tensor_of(call, "x");
    real largest = 0;
    for (int64_t i = 0; i < x->shape[0]; i++)
        largest = fabs(get(x, i)) > largest ? fabs(get(x, i)) : largest;
    const real scale = how->is[UNSCALED] || largest == 0 || isinf(largest) ? 1 : largest;
    /* A reciprocal that is not normal has lost bits, or all of them. */
    const bool invertible = isnormal(1 / scale);
    for (int64_t i = 0; i < x->shape[0]; i++) {
        const real scaled = invertible ? quotient(how, get(x, i), scale) : get(x, i) / scale;
        terms[i] = (term){scaled, scaled};
    }
    put(kerf_tensor_of(call, "result"), 0, scale * sqrt(total(how, terms, x->shape[0], 0)));
}

static void sum_axes(const kerf_call *call, const method *how)
{
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    kerf_tensor summed = *input;
    for (int axis = 0; axis < input->rank; axis++)
        summed.shape[axis] = kerf_ints(call, "keep")[axis] ? 1 : input->shape[axis];
    int64_t index[KERF_MAX_RANK] = {0};
    for (int64_t at = 0; at < kerf_elements(output); at++) {
        const int64_t count = kerf_elements(&summed);
        int64_t step[KERF_MAX_RANK] = {0};
        for (int64_t i = 0; i < count; i++, kerf_next_index(step, summed.shape, input->rank))
            terms[i] = (term){get(input, kerf_offset(input, index) + kerf_offset(input, step)), 1};
        put(output, at, total(how, terms, count, 0));
        kerf_next_index(index, output->shape, output->rank);
    }
}

typedef struct {
    const kerf_tensor *input, *output;
    const int64_t *kernel, *stride, *dilation, *pad;
    real low, high;
} window;

static window window_of(const kerf_call *call)
{
    return (window){kerf_tensor_of(call, "input"),
                    kerf_tensor_of(call, "output"),
                    kerf_ints(call, "kernel"),
                    kerf_ints(call, "stride"),
                    kerf_ints(call, "dilation"),
                    kerf_ints(call, "pad_begin"),
                    (real)kerf_scalar(call, "output_min"),
                    (real)kerf_scalar(call, "output_max")};
}

/* The input under one tap of the window at `index`. In the padding it is 0, and this is false. */
static bool tap_at(const window *w, const int64_t *index, int64_t channel, const int64_t *tap,
                   real *value)
{
    int64_t offset = index[0] * w->input->strides[0] + channel * w->input->strides[1];
    *value = 0;
    for (int axis = 0; axis < 2; axis++) {
        const int64_t at =
            index[2 + axis] * w->stride[axis] - w->pad[axis] + tap[axis] * w->dilation[axis];
        if (at < 0 || at >= w->input->shape[2 + axis])
            return false;
        offset += at * w->input->strides[2 + axis];
    }
    *value = get(w->input, offset);
    return true;
}

static real clamped(const window *w, real value)
{
    return value < w->low ? w->low : value > w->high ? w->high : value;
}

static real mean(const method *how, int64_t count, real divisor)
{
    if (how->is[SCALING] == LATE)
        return quotient(how, total(how, terms, count, 0), divisor);
    for (int64_t i = 0; i < count; i++) {
        real *factor = how->is[SCALING] == ON_FIRST ? &terms[i].first : &terms[i].second;
        *factor = quotient(how, *factor, divisor);
    }
    return total(how, terms, count, 0);
}

static void avg_pool2d(const kerf_call *call, const method *how)
{
    const window w = window_of(call);
    const bool counts_padding = kerf_int(call, "count_include_pad");
    int64_t index[KERF_MAX_RANK] = {0};
    for (int64_t at = 0, end = kerf_elements(w.output); at < end; at++) {
        int64_t count = 0;
        int64_t tap[2] = {0};
        do {
            real value;
            if (tap_at(&w, index, index[1], tap, &value))
                terms[count++] = (term){value, 1};
        } while (kerf_next_index(tap, w.kernel, 2));
        const int64_t divisor = counts_padding ? w.kernel[0] * w.kernel[1] : count;
        put(w.output, at, clamped(&w, mean(how, count, (real)divisor)));
        kerf_next_index(index, w.output->shape, 4);
    }
}

static void conv2d(const kerf_call *call, const method *how)
{
    const window w = window_of(call);
    const kerf_tensor *weight = kerf_tensor_of(call, "weight");
    const kerf_tensor *bias = kerf_tensor_of(call, "bias");
    const int64_t group_outputs = kerf_int(call, "group_outputs");
    const int64_t channels = weight->shape[1];
    int64_t index[KERF_MAX_RANK] = {0};
    for (int64_t at = 0, end = kerf_elements(w.output); at < end; at++) {
        const int64_t first_channel = index[1] / group_outputs * channels;
        int64_t weight_at = index[1] * channels * w.kernel[0] * w.kernel[1];
        int64_t count = 0;
        int64_t tap[2] = {0};
        for (int64_t c = 0; c < channels; c++) {
            do {
                real value;
                if (tap_at(&w, index, first_channel + c, tap, &value) || how->is[PADDED])
                    terms[count++] = (term){value, get(weight, weight_at)};
                weight_at++;
            } while (kerf_next_index(tap, w.kernel, 2));
        }
        const real start = bias->shape[0] > 0 ? get(bias, index[1]) : 0;
        const real sum =
            how->is[SEEDED] ? total(how, terms, count, start) : total(how, terms, count, 0) + start;
        put(w.output, at, clamped(&w, sum));
        kerf_next_index(index, w.output->shape, 4);
    }
}

static void softmax(const kerf_call *call, const method *how)
{
    const kerf_tensor *input = kerf_tensor_of(call, "input");
    const kerf_tensor *output = kerf_tensor_of(call, "output");
    const int64_t axis = input->rank + kerf_int(call, "axis");
    const int64_t length = input->shape[axis];
    const int64_t step = input->strides[axis];
    for (int64_t line = 0, count = kerf_elements(input); line * length < count; line++) {
        const int64_t start = line / step * step * length + line % step;
        real largest = -INFINITY;
        for (int64_t i = 0; i < length; i++)
            largest = fmax(largest, get(input, start + i * step));
        for (int64_t i = 0; i < length; i++)
            terms[i] = (term){exp(get(input, start + i * step) - largest), 1};
        const real sum = total(how, terms, length, 0);
        for (int64_t i = 0; i < length; i++)
            put(output, start + i * step, quotient(how, terms[i].first, sum));
    }
}

static kerf_status run(const kerf_call *call)
{
    const method *how = kerf_context(call);
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(FLUSHES ? mode | FLUSHING : mode);
    how->compute(call, how);
    _mm_setcsr(mode);
    note_call();
    return KERF_OK;
}

#define WINDOW "stride dilation pad_begin pad_end output_min output_max "
#define PRODUCTS (1U << ORDER | 1U << FUSED)

/* Each op has a kernel for every combination of its traits. */
static const struct {
    const char *op;
    void (*compute)(const kerf_call *call, const method *how);
    unsigned traits;
    const char *takes;
} ops[] = {
    {"gemm", gemm, PRODUCTS | 1U << SCALING | 1U << SEEDED, "layout trans_a trans_b alpha beta"},
    {"gemv", gemv, PRODUCTS | 1U << SCALING | 1U << SEEDED, "layout trans alpha beta"},
    {"dot", dot, PRODUCTS, ""},
    {"axpy", axpy, 1U << FUSED, ""},
    {"nrm2", nrm2, PRODUCTS | 1U << RECIPROCAL | 1U << UNSCALED, ""},
    {"sum", sum_axes, 1U << ORDER, "keep"},
    {"avg_pool2d", avg_pool2d, 1U << ORDER | 1U << SCALING | 1U << RECIPROCAL,
     WINDOW "count_include_pad"},
    {"conv2d", conv2d, PRODUCTS | 1U << SEEDED | 1U << PADDED, WINDOW "groups has_bias"},
    {"softmax", softmax, 1U << ORDER | 1U << RECIPROCAL, "axis"},
};

/* Steps to the next combination. False after the last. */
static bool next_method(method *how, unsigned traits)
{
    for (int trait = 0; trait < TRAITS; trait++) {
        if (traits >> trait & 1 && choices[trait][++how->is[trait]])
            return true;
        how->is[trait] = 0;
    }
    return false;
}

static bool list_kernels(kerf_library *library)
{
    enum { MOST_KERNELS = 256, NAME_SIZE = 64 };
    static kerf_kernel kernels[MOST_KERNELS];
    static method methods[MOST_KERNELS];
    static char names[MOST_KERNELS][NAME_SIZE];
    size_t count = 0;
    for (size_t op = 0; op < KERF_COUNT_OF(ops); op++) {
        method how = {.compute = ops[op].compute};
        do {
            /* Without scaling there is nothing to divide. */
            if (how.is[UNSCALED] && how.is[RECIPROCAL])
                continue;
            int length = snprintf(names[count], NAME_SIZE, "%s", ops[op].op);
            for (int trait = 0; trait < TRAITS; trait++)
                if (ops[op].traits >> trait & 1)
                    length += snprintf(names[count] + length, (size_t)(NAME_SIZE - length), "%s",
                                       choices[trait][how.is[trait]]);
            methods[count] = how;
            kernels[count] = (kerf_kernel){
                .name = names[count],
                .op = ops[op].op,
                .dtype = DTYPE,
                .takes = ops[op].takes,
                .contract = {.flush_to_zero = FLUSHES, .unscaled_norm = how.is[UNSCALED]},
                .run = run,
                .context = &methods[count]};
            count++;
        } while (next_method(&how, ops[op].traits) && count < MOST_KERNELS);
    }
    library->kernels = kernels;
    library->kernel_count = count;
    library->error = "it cannot map the file that KERF_VARIANT_CENSUS names";
    return open_census();
}

const kerf_target kerf_plugin = {
    .abi_version = KERF_ABI_VERSION, .name = NAME, .open = list_kernels};
