#include "tests/unit/support.h"

#include "harness/case/bytes.h"
#include "harness/case/json.h"
#include "harness/scenarios/scenario.h"

static void check_valid(const kerf_domain *domain, const kerf_case *it)
{
    kerf_error error;
    if (!kerf_domain_admits(domain, it, &error))
        fail_msg("%s: %s", it->op->name, error.text);
}

static void check_with_mutants(const kerf_domain *domain, kerf_case *it)
{
    static const kerf_hints hints = {{7, 100, UINT64_MAX}};
    static kerf_random random;
    check_valid(domain, it);
    for (int i = 0; i < 5 && kerf_mutate(domain, &hints, &random, it); i++)
        check_valid(domain, it);
}

TEST(generated_cases_and_their_mutants_are_valid)
{
    for_generated_cases(100, check_with_mutants);
}

static void check_damaged_bytes(const kerf_domain *domain, kerf_case *it)
{
    static kerf_text bytes;
    static kerf_random random;
    kerf_case_to_bytes(it, &bytes);
    for (int64_t flips = kerf_between(&random, 1, 6); flips > 0; flips--)
        bytes.data[kerf_below(&random, (int64_t)bytes.size)] = (char)kerf_random_bits(&random);
    const size_t size =
        kerf_one_in(&random, 4) ? (size_t)kerf_below(&random, (int64_t)bytes.size) : bytes.size;
    assert_int_equal(kerf_case_from_any_bytes(domain, 1, bytes.data, size, it), 0);
    check_valid(domain, it);
}

TEST(any_bytes_decode_to_a_valid_case)
{
    for_generated_cases(50, check_damaged_bytes);
}

static int scenarios_seen[KERF_SCENARIO_END];

static void check_scenarios(const kerf_domain *domain, kerf_case *it)
{
    static kerf_random random;
    static kerf_text bytes;
    static kerf_case read;
    for (kerf_scenario scenario = KERF_INVALID_CALL; scenario < KERF_SCENARIO_END; scenario++) {
        kerf_text json = {0};
        kerf_text again = {0};
        kerf_error error;
        if (!kerf_generate_scenario(domain, scenario, &random, it))
            continue;
        scenarios_seen[scenario]++;
        assert_int_equal(kerf_scenario_of(it), scenario == KERF_LADDER ? KERF_ORDINARY : scenario);
        check_valid(domain, it);
        kerf_case_to_json(it, &json);
        kerf_case_to_bytes(case_from(json.data), &bytes);
        assert_true(kerf_case_from_bytes(bytes.data, bytes.size, &read, &error));
        kerf_case_to_json(&read, &again);
        assert_string_equal(json.data, again.data);
        kerf_text_free(&json);
        kerf_text_free(&again);
    }
}

TEST(cases_of_every_scenario_are_admitted_and_survive_saving)
{
    for_generated_cases(3, check_scenarios);
    for (kerf_scenario scenario = KERF_INVALID_CALL; scenario < KERF_SCENARIO_END; scenario++)
        assert_true(scenarios_seen[scenario] > 150);
}

static kerf_domain domain_of(const char *op, const char *takes, const char *layouts)
{
    kerf_domain domain;
    kerf_error error;
    const kerf_kernel kernel = {"kernel", op, KERF_F32, .takes = takes, .layouts = layouts};
    if (!kerf_domain_of_kernel(&kernel, &kernel.contract, &domain, &error))
        fail_msg("%s", error.text);
    return domain;
}

TEST(a_kernel_gets_only_what_it_takes)
{
    static kerf_case it;
    kerf_domain domain = domain_of("gemm", "beta n=2..5", "c=rows");
    kerf_random random = {1};
    int betas = 0;
    int gaps = 0;
    domain.max_dim = 9;
    for (int i = 0; i < 2000; i++) {
        assert_true(kerf_generate(&domain, &random, &it));
        assert_in_range(it.params[kerf_param_index(it.op, "n")].value, 2, 5);
        assert_in_range(it.params[kerf_param_index(it.op, "m")].value, 0, 9);
        assert_true(it.params[kerf_param_index(it.op, "alpha")].real == 1);
        assert_int_equal(it.params[kerf_param_index(it.op, "trans_a")].value, 0);
        assert_false(kerf_layout_has_gaps(&it.tensors[0].layout));
        assert_int_equal(it.tensors[2].layout.gap[0], 0);
        betas += it.params[kerf_param_index(it.op, "beta")].real != 0;
        gaps += it.tensors[2].layout.gap[1] != 0;
    }
    assert_true(betas > 500 && gaps > 200);
}

TEST(a_kernel_that_promises_nothing_gets_no_invalid_call_and_no_threads)
{
    static kerf_case it;
    const kerf_domain domain = domain_of("pad", NULL, NULL);
    kerf_random random = {1};
    assert_false(kerf_generate_scenario(&domain, KERF_INVALID_CALL, &random, &it));
    assert_false(kerf_generate_scenario(&domain, KERF_THREADS, &random, &it));
    assert_false(kerf_generate_scenario(&domain, KERF_POOL, &random, &it));
    assert_true(kerf_generate_scenario(&domain, KERF_SEQUENCE, &random, &it));
}

TEST(sizes_reach_zero_the_vector_tails_and_past_cache_blocks)
{
    static kerf_case it;
    static const int64_t wanted[] = {0,  1,  7,   8,   9,   15,  17,   31,  33,
                                     63, 65, 127, 129, 255, 257, 2047, 2049};
    const kerf_domain domain = domain_of("dot", NULL, NULL);
    kerf_random random = {1};
    int seen[KERF_COUNT_OF(wanted)] = {0};
    for (int i = 0; i < 50000 && kerf_generate(&domain, &random, &it); i++)
        for (size_t w = 0; w < KERF_COUNT_OF(wanted); w++)
            seen[w] += it.params[0].value == wanted[w];
    for (size_t w = 0; w < KERF_COUNT_OF(wanted); w++)
        assert_true(seen[w] > 0);
}

TEST(an_axis_of_size_one_gets_any_stride_in_a_contiguous_tensor)
{
    enum { INPUT, OUTPUT };
    static kerf_case it;
    const kerf_domain domain = domain_of(
        "neg", "rank=3", "input=gapped|permuted|broadcast output=gapped|permuted|broadcast");
    kerf_random random = {1};
    int zero[2] = {0};
    int larger[2] = {0};
    for (int i = 0; i < 10000; i++) {
        kerf_geometry geometry;
        assert_true(kerf_generate(&domain, &random, &it));
        assert_true(kerf_case_geometry(&it, &geometry));
        for (int axis = 0; axis < 3; axis++)
            assert_true(geometry.tensors[OUTPUT].strides[axis] != 0 ||
                        geometry.tensors[OUTPUT].shape[axis] == 1);
        for (int tensor = INPUT; tensor <= OUTPUT; tensor++) {
            const int64_t *shape = geometry.tensors[tensor].shape;
            const int64_t *strides = geometry.tensors[tensor].strides;
            const bool contiguous = shape[0] > 1 && shape[1] == 1 && shape[2] > 1 &&
                                    strides[0] == shape[2] && strides[2] == 1;
            zero[tensor] += contiguous && strides[1] == 0;
            larger[tensor] += contiguous && strides[1] > geometry.elements[tensor];
        }
    }
    for (int tensor = INPUT; tensor <= OUTPUT; tensor++)
        assert_true(zero[tensor] >= 10 && larger[tensor] >= 10);
}

RUN_TESTS(cmocka_unit_test(an_axis_of_size_one_gets_any_stride_in_a_contiguous_tensor),
          cmocka_unit_test(generated_cases_and_their_mutants_are_valid),
          cmocka_unit_test(any_bytes_decode_to_a_valid_case),
          cmocka_unit_test(cases_of_every_scenario_are_admitted_and_survive_saving),
          cmocka_unit_test(a_kernel_gets_only_what_it_takes),
          cmocka_unit_test(a_kernel_that_promises_nothing_gets_no_invalid_call_and_no_threads),
          cmocka_unit_test(sizes_reach_zero_the_vector_tails_and_past_cache_blocks))
