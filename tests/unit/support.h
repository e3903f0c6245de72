/* What the unit tests share. A test program runs the tests that its argument names, or all. */
#ifndef KERF_TESTS_SUPPORT_H
#define KERF_TESTS_SUPPORT_H

#include "harness/generate/generate.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(void **unused __attribute__((unused)))

#define RUN_TESTS(...)                                    \
    int main(int count, char **words)                     \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        if (count > 1)                                    \
            cmocka_set_test_filter(words[1]);             \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

/* Visits `count` generated cases of every op, in dtypes drawn from all that it has. */
void for_generated_cases(int count, void (*visit)(const kerf_domain *domain, kerf_case *it));

/* The case lasts until the next call. */
kerf_case *case_from(const char *json);

#endif
