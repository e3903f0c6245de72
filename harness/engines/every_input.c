#include "harness/engines/every_input.h"

#include "harness/check/argument.h"
#include "harness/generate/draw.h"

#include <string.h>

/* Enough to hide the cost of a case, and few enough to stay in the CPU's cache. */
enum { EXHAUSTIVE_ELEMENTS = 4096 };

/* f64 inputs come in blocks. The rule for hard arguments repeats itself in a longer one. */
enum { BLOCK = 1024, BINADES = 4096, FRACTION_BITS = 52 };

static const struct {
    kerf_fill_rule fill;
    int64_t blocks;
} drawn[] = {{KERF_FILL_HARD, 12288},
             {KERF_FILL_EDGES, 1024},
             {KERF_FILL_BITS, 4096},
             {KERF_FILL_SCALED, 9216},
             {KERF_FILL_UNIFORM, 2048}};

static int64_t cases_for(int64_t inputs, int64_t elements)
{
    return (inputs + elements - 1) / elements;
}

static bool find_argument(const kerf_op *op, int *argument, kerf_error *error)
{
    int inputs = 0;
    for (int tensor = 0; op->tensors[tensor].name; tensor++) {
        if (kerf_is_input(op, tensor)) {
            *argument = tensor;
            inputs++;
        }
    }
    if (kerf_is_judged_by_adapter(op))
        return kerf_fail(error, "it is a check in Python; declare it with kerf.kernel");
    if (inputs != 1)
        return kerf_fail(error, "it does not have one input");
    return op->is_check || (op->elementwise && !op->constrain) ||
           kerf_fail(error, "it is not element-wise");
}

/* Each size grows as far as the kernel allows: an op's innermost first, and a check's in the order
 * in which their ranges follow from each other. */
static void grow(const kerf_domain *domain, int64_t most, kerf_every_input *all)
{
    static kerf_case larger;
    kerf_slot sizes[KERF_MAX_SLOTS];
    const int count = kerf_list_slots(domain, &all->start, KERF_SIZES, sizes);
    for (int turn = 0; turn < count; turn++) {
        const int i = domain->op->is_check ? turn : count - 1 - turn;
        for (int64_t size = most; size > *kerf_slot_in(&all->start, sizes[i]); size /= 2) {
            kerf_geometry geometry;
            kerf_case_copy(&larger, &all->start);
            *kerf_slot_in(&larger, sizes[i]) = size;
            if (kerf_repair(domain, &larger, &geometry) &&
                geometry.elements[all->tensor] > all->elements &&
                geometry.elements[all->tensor] <= most) {
                kerf_case_copy(&all->start, &larger);
                all->elements = geometry.elements[all->tensor];
            }
        }
    }
}

/* Only a check's shapes can tell. Where a size leaves the count as it is, the buffer may hold
 * inputs that neither function reads. */
static bool check_shapes(const kerf_domain *domain, const kerf_every_input *all, kerf_error *error)
{
    static kerf_case other;
    kerf_slot sizes[KERF_MAX_SLOTS];
    kerf_geometry geometry;
    if (!kerf_case_geometry(&all->start, &geometry) ||
        !kerf_maps_elements(&all->start, &geometry, all->tensor))
        return kerf_fail(error, "it does not have one result for each input");
    for (int i = kerf_list_slots(domain, &all->start, KERF_SIZES, sizes) - 1; i >= 0; i--) {
        kerf_case_copy(&other, &all->start);
        const int64_t larger = ++*kerf_slot_in(&other, sizes[i]);
        if (kerf_repair(domain, &other, &geometry) && *kerf_slot_in(&other, sizes[i]) == larger &&
            geometry.elements[all->tensor] == all->elements)
            return kerf_fail(error, "it has a size that does not set its count");
    }
    return true;
}

/* Returns whether it takes NaN beside its range. */
static bool find_range(kerf_every_input *all)
{
    const kerf_case *it = &all->start;
    all->range = kerf_is_limited(it, all->tensor) ? kerf_input_range_on(it->inputs, all->dtype)
                                                  : (kerf_input_range){0};
    if (!it->op->is_check)
        return false;
    const kerf_values values = kerf_all_values_in(it, all->tensor);
    if (all->range.limited) {
        all->range.min = fmax(all->range.min, values.min);
        all->range.max = fmin(all->range.max, values.max);
        return false;
    }
    all->range = (kerf_input_range){true, values.min, values.max};
    return values.nan;
}

static kerf_span span_between(kerf_dtype dtype, double first, double last)
{
    const uint64_t bits = kerf_encode(dtype, first);
    return (kerf_span){bits, (int64_t)(kerf_encode(dtype, last) - bits) + 1};
}

/* A range that holds 0 holds both zeros. */
static void find_spans(kerf_every_input *all, bool nan)
{
    const kerf_input_range range = all->range;
    const kerf_dtype dtype = all->dtype;
    if (!range.limited) {
        all->spans[0].count = dtype == KERF_BOOL ? 2 : (int64_t)kerf_wrap(dtype, UINT64_MAX) + 1;
        return;
    }
    if (range.max >= 0)
        all->spans[0] = span_between(dtype, range.min > 0 ? range.min : 0, fabs(range.max));
    if (kerf_format_of(dtype)->floating && range.min <= 0)
        all->spans[1] = span_between(dtype, range.max < 0 ? range.max : -0.0, -fabs(range.min));
    else if (range.min < 0)
        all->spans[1] = span_between(dtype, range.min, fmin(range.max, -1));
    if (!nan)
        return;
    const kerf_format *format = kerf_format_of(dtype);
    const uint64_t sign = kerf_wrap(dtype, UINT64_MAX) / 2 + 1;
    const uint64_t first = kerf_encode(dtype, format->highest) + 1 + format->has_infinity;
    all->spans[2] = (kerf_span){first, (int64_t)(sign - first)};
    all->spans[3] = (kerf_span){sign + first, (int64_t)(sign - first)};
}

/* Each is taken with both signs. */
static int64_t landmark_blocks(const kerf_op *op)
{
    int64_t count = 0;
    while (op->landmarks && op->landmarks[count] != 0)
        count++;
    return 2 * count;
}

static void count_cases(kerf_every_input *all, bool nan)
{
    if (all->exhaustive) {
        find_spans(all, nan);
        for (const kerf_span *span = all->spans; span < all->spans + KERF_SPANS; span++) {
            all->inputs += span->count;
            all->cases += cases_for(span->count, all->elements);
        }
        return;
    }
    int64_t blocks = BINADES + landmark_blocks(all->start.op);
    for (size_t i = 0; i < KERF_COUNT_OF(drawn); i++)
        blocks += drawn[i].blocks;
    all->cases = blocks * cases_for(BLOCK, all->elements);
    all->inputs = all->cases * all->elements;
}

static bool are_coprime(uint64_t a, uint64_t b)
{
    while (b != 0) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a == 1;
}

bool kerf_every_input_of(const kerf_domain *domain, kerf_every_input *all, kerf_error *error)
{
    kerf_geometry geometry;
    memset(all, 0, offsetof(kerf_every_input, start));
    if (!find_argument(domain->op, &all->tensor, error))
        return false;
    kerf_domain_start(domain, &all->start);
    all->start.all_values = domain->op->is_check;
    if (!kerf_repair(domain, &all->start, &geometry))
        return kerf_fail(error, "it takes no plain case");
    all->dtype = geometry.tensors[all->tensor].dtype;
    all->elements = geometry.elements[all->tensor];
    all->exhaustive = kerf_format_of(all->dtype)->size <= sizeof(uint32_t);
    if (!all->exhaustive && all->dtype != KERF_F64)
        return kerf_fail(error, "its input is %s", kerf_format_of(all->dtype)->name);
    grow(domain, all->exhaustive ? EXHAUSTIVE_ELEMENTS : BLOCK, all);
    if (all->elements == 0)
        return kerf_fail(error, "its input is empty");
    if (domain->op->is_check && !check_shapes(domain, all, error))
        return false;
    const bool nan = find_range(all);
    if (all->range.min > all->range.max)
        return kerf_fail(error, "its contract leaves it no input");
    count_cases(all, nan);
    /* Steps of the golden ratio leave the most even gaps. */
    all->step = (uint64_t)(0.6180339887498949 * (double)all->cases);
    while (!are_coprime(all->step, (uint64_t)all->cases))
        all->step++;
    return true;
}

static int64_t count_through(const kerf_every_input *all, int64_t place, kerf_case *it)
{
    const kerf_span *span = all->spans;
    for (; place >= cases_for(span->count, all->elements); span++)
        place -= cases_for(span->count, all->elements);
    const int64_t before = place * all->elements;
    kerf_case_refill(it, all->tensor, KERF_FILL_COUNTING, span->first + (uint64_t)before);
    return kerf_min(span->count - before, all->elements);
}

/* The first blocks are the neighbours of each power of two and landmark. */
static void sample(const kerf_every_input *all, int64_t place, kerf_case *it)
{
    const int64_t per_block = cases_for(BLOCK, all->elements);
    const uint64_t from_centre = (uint64_t)(place % per_block * all->elements - BLOCK / 2);
    int64_t block = place / per_block;
    if (block < BINADES) {
        kerf_case_refill(it, all->tensor, KERF_FILL_COUNTING,
                         ((uint64_t)block << FRACTION_BITS) + from_centre);
        return;
    }
    block -= BINADES;
    if (block < landmark_blocks(it->op)) {
        const double landmark = it->op->landmarks[block / 2];
        kerf_case_refill(it, all->tensor, KERF_FILL_COUNTING,
                         kerf_encode(KERF_F64, block % 2 ? -landmark : landmark) + from_centre);
        return;
    }
    block -= landmark_blocks(it->op);
    size_t rule = 0;
    while (rule + 1 < KERF_COUNT_OF(drawn) && block >= drawn[rule].blocks)
        block -= drawn[rule++].blocks;
    kerf_case_refill(it, all->tensor, drawn[rule].fill, kerf_scramble((uint64_t)place));
}

int64_t kerf_every_input_case(const kerf_every_input *all, int64_t number, kerf_case *it)
{
    const int64_t place = (int64_t)((uint64_t)number * all->step % (uint64_t)all->cases);
    kerf_case_copy(it, &all->start);
    if (all->exhaustive)
        return count_through(all, place, it);
    sample(all, place, it);
    return all->elements;
}
