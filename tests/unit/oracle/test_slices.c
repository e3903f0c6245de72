#include "tests/unit/support.h"

#include "harness/oracle/compare.h"
#include "harness/oracle/slices.h"
#include "reference/decode.h"
#include "reference/memo.h"

#include <stdlib.h>

enum { CASES = 700, MOST_ELEMENTS = 12, ROOM = 8 };

static int64_t tried, passed;

static bool slice_accepts(const kerf_reference *reference, const kerf_slice *slice, int64_t i,
                          uint64_t bits)
{
    double value[ROOM] = {slice->value[i]};
    double bound[ROOM] = {slice->bound[i]};
    uint64_t alternatives[ROOM] = {slice->alternatives[i]};
    const kerf_tolerance tolerance = kerf_tolerance_of(reference);
    return kerf_slice_check(&(kerf_slice){0, 1, value, bound, alternatives}, &tolerance,
                            (uint64_t[ROOM]){bits}, ~bits, (double[ROOM]){0})
        .all_passed;
}

/* Results on both sides of each edge of what the slice accepts. */
static void check_element(const kerf_reference *reference, const kerf_slice *slice, int64_t i,
                          kerf_real real)
{
    const kerf_dtype dtype = reference->args.dtype;
    const kerf_tolerance tolerance = kerf_tolerance_of(reference);
    const double value = slice->value[i];
    const double bound = slice->bound[i];
    const double centres[] = {value, value - bound, value + bound, 0, INFINITY, -INFINITY, NAN};
    for (size_t centre = 0; centre < KERF_COUNT_OF(centres); centre++) {
        for (uint64_t step = 0; step < 5; step++) {
            const uint64_t bits = kerf_wrap(dtype, kerf_encode(dtype, centres[centre]) + step - 2);
            const long double got = kerf_decode(dtype, bits);
            if (slice_accepts(reference, slice, i, bits) &&
                !kerf_tolerates(&tolerance, kerf_widened(&tolerance, real), got))
                fail_msg("%s %s: %a within %a accepts %La, and %La within %La does not",
                         reference->args.op->name, kerf_format_of(dtype)->name, value, bound, got,
                         real.value, real.error);
        }
    }
    tried++;
    passed += slice_accepts(reference, slice, i, kerf_encode(dtype, real.value));
}

static void check_case(const kerf_case *it, const kerf_contract *contract)
{
    static kerf_stage stage;
    static kerf_memo memo;
    kerf_error error;
    assert_true(stage.results[0] || kerf_stage_init(&stage, 0, &error));
    assert_true(kerf_stage_set(&stage, it, &(kerf_staging){.contract = contract}));
    kerf_reference reference = {kerf_case_args(it),
                                kerf_arithmetic_for(it->dtype, contract),
                                kerf_first_output(it->op),
                                stage.values,
                                stage.bits,
                                &memo};
    reference.args.tensors = stage.plan.geometry.tensors;
    kerf_memo_forget(&memo);
    const kerf_tensor *output = &reference.args.tensors[reference.output];
    const int64_t count = kerf_elements(output);
    const size_t room = (size_t)count + ROOM;
    const kerf_slice slice = {0, count, kerf_new(room, sizeof(double)),
                              kerf_new(room, sizeof(double)), kerf_new(room, sizeof(uint64_t))};
    const bool made = count > 0 && it->op->slice(&reference, &slice);
    if (made)
        kerf_slice_widen(&slice, contract);
    int64_t index[KERF_MAX_RANK] = {0};
    for (int64_t i = 0; made && i < count; i++, kerf_next_index(index, output->shape, output->rank))
        if (i % (count / MOST_ELEMENTS + 1) == 0 || i == count - 1)
            check_element(&reference, &slice, i, it->op->real(&reference, index));
    free(slice.value);
    free(slice.bound);
    free(slice.alternatives);
    kerf_stage_unpoison(&stage);
}

TEST(a_slice_accepts_no_more_than_its_elements_and_nearly_as_much)
{
    static kerf_case it;
    static const kerf_dtype dtypes[] = {KERF_F64, KERF_F32, KERF_F32, KERF_F16, KERF_BF16};
    static const double ulps[] = {0.5, 1, 1, 2, 3.5};
    kerf_random random = {1};
    for (const kerf_op *const *op = kerf_ops; *op; op++) {
        tried = passed = 0;
        for (int i = 0; (*op)->slice && i < CASES; i++) {
            const kerf_dtype dtype = KERF_PICK(&random, dtypes);
            const kerf_contract contract = {
                .ulps = KERF_PICK(&random, ulps),
                .accumulator = kerf_one_in(&random, 4) ? KERF_PICK(&random, dtypes) : KERF_NO_DTYPE,
                .flush_to_zero = kerf_one_in(&random, 2),
                .nan_unspecified = kerf_one_in(&random, 4),
                .skips_zeros = kerf_one_in(&random, 4),
                .absolute_error = kerf_one_in(&random, 4) ? 1e-4 : 0,
                .relative_error = kerf_one_in(&random, 4) ? 1e-2 : 0};
            kerf_domain domain;
            kerf_domain_of_op(*op, dtype, dtype, &domain);
            assert_true(kerf_generate(&domain, &random, &it));
            check_case(&it, &contract);
        }
        if ((*op)->slice && (tried < 1000 || passed < tried * 19 / 20))
            fail_msg("%s: %d of %d right results pass", (*op)->name, (int)passed, (int)tried);
    }
}

TEST(scalars_decode_alike_one_by_one_and_all_at_once)
{
    enum { COUNT = 1 << 16 };
    static uint64_t bits[COUNT];
    static double values[COUNT];
    kerf_random random = {1};
    for (kerf_dtype dtype = KERF_F64; dtype <= KERF_BOOL; dtype++) {
        for (uint64_t i = 0; i < COUNT; i++)
            bits[i] = kerf_wrap(dtype, kerf_random_bits(&random) << 16 | i);
        kerf_decode_all(dtype, bits, values, COUNT);
        for (int i = 0; i < COUNT; i++) {
            const double one = (double)kerf_decode(dtype, bits[i]);
            assert_true(isnan(one) ? isnan(values[i])
                                   : values[i] == one && !signbit(values[i]) == !signbit(one));
        }
    }
}

RUN_TESTS(cmocka_unit_test(a_slice_accepts_no_more_than_its_elements_and_nearly_as_much),
          cmocka_unit_test(scalars_decode_alike_one_by_one_and_all_at_once))
