#include "tests/unit/support.h"

#include <string.h>

static bool domain_of(const char *op, const char *takes, kerf_domain *domain, kerf_error *error)
{
    const kerf_kernel kernel = {"k", op, KERF_F32, .takes = takes};
    return kerf_domain_of_kernel(&kernel, &(kerf_contract){0}, domain, error);
}

static int64_t at(const kerf_case *it, const char *name, int axis)
{
    const int param = kerf_param_index(it->op, name);
    return it->params[param].at[axis < 0 ? kerf_param_axes(it, param) + axis : axis];
}

/* Generated and mutated cases all meet the clauses, and `varied` takes many values among them. */
static void check(const char *op, const char *takes, bool (*holds)(const kerf_case *it),
                  const char *varied)
{
    static kerf_case it;
    static const kerf_hints hints;
    kerf_domain domain;
    kerf_error error;
    kerf_random random = {1};
    uint64_t seen = 0;
    assert_true(domain_of(op, takes, &domain, &error));
    for (int i = 0; i < 1000; i++) {
        assert_true(kerf_generate(&domain, &random, &it));
        assert_true(holds(&it) && kerf_domain_admits(&domain, &it, &error));
        seen |= UINT64_C(1) << at(&it, varied, -1) % 61;
        assert_true(!kerf_mutate(&domain, &hints, &random, &it) || holds(&it));
    }
    assert_true(__builtin_popcountll(seen) >= 5);
}

static bool is_tiled(const kerf_case *it)
{
    return at(it, "n", 0) % 64 == 0 && at(it, "m", 0) % 4 == 1 && at(it, "m", 0) < at(it, "k", 0);
}

static bool is_divided(const kerf_case *it)
{
    return at(it, "k", 0) > 0 && at(it, "m", 0) % at(it, "k", 0) == 0 &&
           at(it, "n", 0) != at(it, "m", 0);
}

static bool is_square(const kerf_case *it)
{
    return at(it, "shape", -1) == at(it, "shape", -2) && at(it, "shape", 0) % 2 == 0 &&
           at(it, "shape", -1) % 2 == 0;
}

TEST(every_case_meets_the_clauses)
{
    check("gemm", "alpha where n % 64 == 0, m%4==1 && m < k", is_tiled, "n");
    check("gemm", "where m % k == 0 and n != m", is_divided, "k");
    check("exp", "rank=2..3 where shape[-1] == shape[-2], shape % 2 == 0", is_square, "shape");
}

TEST(a_clause_that_is_wrong_is_named)
{
    static const char *const wrong[][2] = {
        {"where", "expected a parameter"}, {"where nn > 1", "did you mean 'n'"},
        {"where n % 0 == 0", "1..4096"},   {"where n * 2 == m", "at '* 2 == m'"},
        {"where n > 1 m > 1", "a comma"},  {"where alpha > 0", "alpha is no size"}};
    for (size_t i = 0; i < KERF_COUNT_OF(wrong); i++) {
        kerf_domain domain;
        kerf_error error;
        assert_false(domain_of("gemm", wrong[i][0], &domain, &error));
        assert_non_null(strstr(error.text, wrong[i][1]));
    }
}

RUN_TESTS(cmocka_unit_test(every_case_meets_the_clauses),
          cmocka_unit_test(a_clause_that_is_wrong_is_named))
