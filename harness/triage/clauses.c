/* Each failing case raises the first clause in the table that helps it, by as little as helps as
 * much. Once all cases pass, clauses that later ones have made needless are lowered again. */
#include "harness/triage/clauses.h"

#include "base/clock.h"
#include "harness/case/contract_file.h"
#include "harness/exec/interrupt.h"

#include <stdio.h>
#include <string.h>

enum {
    CASES = 3000,
    UNTIMED_CASES = 500,
    MOST_WORK = 1 << 16,
    MOST_WITNESSES = 64,
    MOST_LEVELS = 20
};

#define ERRORS                                                                              \
    "1e-7", "2e-7", "5e-7", "1e-6", "2e-6", "5e-6", "1e-5", "2e-5", "5e-5", "1e-4", "2e-4", \
        "5e-4", "0.001", "0.002", "0.005", "0.01", "0.02"
#define SIZES "1e30", "1e18", "1e9", "60000", "1000", "80", "10", "3"

/* From the one that gives away least. */
static const struct clause {
    const char *key;
    const char *values[MOST_LEVELS]; /* from the weakest; they end with NULL */
    bool is_measured;                /* more cases may need the next value, so that is suggested */
    bool is_for_sums;                /* and is no help where it leaves a case unjudged */
    const char *mirror;              /* a key that gets the same value, negated */
} clauses[] = {
    {"ignores_zero_sign", {"true"}},
    {"nan_by_class", {"true"}},
    {"flush_to_zero", {"true"}},
    {"skips_zeros", {"true"}},
    {"nan_unspecified", {"true"}},
    {"unscaled_norm", {"true"}},
    {"naive_variance", {"true"}},
    {"codes_off", {"1", "2"}},
    {"ulps", {"1.5", "2", "3", "4", "6", "8", "16", "32", "64"}, true},
    {"normwise", {"true", "16384"}, .is_for_sums = true},
    {"relative_error", {ERRORS}, true},
    {"absolute_error", {ERRORS}, true},
    {"accumulator", {"f32", "f16", "bf16"}, .is_for_sums = true},
    {"finite_inputs", {"true"}},
    {"input_max", {SIZES}, .mirror = "input_min"},
    {"input_min", {"0", "1.2e-38"}},
};
_Static_assert(KERF_COUNT_OF(clauses) <= KERF_MOST_SUGGESTED,
               "a kernel's memory holds their levels");

typedef struct {
    const kerf_examination *q;
    uint8_t *levels; /* by clause: 0 if it is left out, or one more than the index of its value */
    int64_t witnesses[MOST_WITNESSES]; /* the cases that have raised a clause */
    int witness_count;
    double end;
    bool was_trivial; /* the last case */
    bool is_cut;      /* a case failed in some other way, which may be costly */
} search;

static int level_count(const struct clause *clause)
{
    int count = 0;
    while (clause->values[count])
        count++;
    return count;
}

static void write_clauses(const uint8_t *levels, const char *separator, kerf_text *text)
{
    const bool has_own_minimum = levels[KERF_COUNT_OF(clauses) - 1] > 0;
    for (size_t i = 0; i < KERF_COUNT_OF(clauses); i++) {
        const char *value = levels[i] ? clauses[i].values[levels[i] - 1] : NULL;
        if (value && clauses[i].mirror && !has_own_minimum)
            kerf_text_item(text, separator, "%s = -%s", clauses[i].mirror, value);
        if (value)
            kerf_text_item(text, separator, "%s = %s", clauses[i].key, value);
    }
}

/* Case 0 is the examination's. */
static bool make_case(const search *s, int64_t number, kerf_case *it)
{
    kerf_geometry geometry;
    kerf_case_copy(it, &s->q->it);
    return number == 0 || (kerf_generate(&s->q->kernel->domain,
                                         &(kerf_random){kerf_scramble((uint64_t)number)}, it) &&
                           kerf_case_geometry(it, &geometry) && geometry.work <= MOST_WORK);
}

/* The kernel under the present levels, or NULL if they do not go with its own contract. */
static const kerf_runnable *under_clauses(const search *s)
{
    const kerf_runnable *own = s->q->kernel;
    kerf_runnable *variant = kerf_executor_variant(s->q->investigator->executor);
    kerf_contract contract = own->arithmetic.contract;
    kerf_text text = {0};
    kerf_error error;
    write_clauses(s->levels, "\n", &text);
    const bool good = kerf_contract_apply(kerf_text_string(&text), "", &contract, &error) &&
                      kerf_runnable_init(variant, own->kernel, &contract, &error);
    kerf_text_free(&text);
    return good ? variant : NULL;
}

/* How many of the case's elements are wrong. */
static int64_t run(search *s, const kerf_runnable *kernel, const kerf_case *given)
{
    static kerf_case it;
    kerf_geometry geometry;
    kerf_verdict verdict;
    kerf_case_copy(&it, given);
    if (!kernel || !kerf_repair(&kernel->domain, &it, &geometry))
        return INT64_MAX;
    kerf_executor_run(s->q->investigator->executor, kernel, &it, &verdict);
    s->was_trivial = verdict.trivial;
    const bool failed = verdict.outcome > KERF_REJECTED;
    s->is_cut |= failed && !kerf_is_value_kind(verdict.signature.kind);
    return failed && verdict.signature.kind == KERF_MISMATCH ? verdict.wrong : 0;
}

/* Returns how many are still wrong, which is `wrong` if no clause helps. */
static int64_t raise_one(search *s, const kerf_case *it, int64_t wrong)
{
    for (size_t i = 0; i < KERF_COUNT_OF(clauses); i++) {
        const uint8_t before = s->levels[i];
        const int top = level_count(&clauses[i]);
        s->levels[i] = (uint8_t)top;
        const int64_t least = before < top ? run(s, under_clauses(s), it) : wrong;
        s->levels[i] = before;
        if (least >= wrong || (clauses[i].is_for_sums && it->op->elementwise))
            continue;
        do
            s->levels[i]++;
        while (s->levels[i] < top && run(s, under_clauses(s), it) > least);
        if (!clauses[i].is_for_sums || (run(s, under_clauses(s), it) == 0 && !s->was_trivial))
            return least;
        s->levels[i] = before;
    }
    return wrong;
}

static bool cover_sample(search *s)
{
    static kerf_case it;
    const int64_t count = s->q->investigator->by_clock ? CASES : UNTIMED_CASES;
    const kerf_runnable *kernel = under_clauses(s);
    for (int64_t number = 0; number == 0 || (number < count && !s->is_cut && kerf_now() < s->end &&
                                             !kerf_interrupted());
         number++) {
        int64_t wrong = make_case(s, number, &it) ? run(s, kernel, &it) : 0;
        if (wrong == 0)
            continue;
        for (int64_t before = INT64_MAX; wrong > 0 && wrong < before;) {
            before = wrong;
            wrong = raise_one(s, &it, wrong);
        }
        if (wrong > 0)
            return false;
        s->witnesses[s->witness_count++ % MOST_WITNESSES] = number;
        kernel = under_clauses(s);
    }
    return true;
}

static bool witnesses_pass(search *s)
{
    static kerf_case it;
    const kerf_runnable *kernel = under_clauses(s);
    for (int i = 0; i < kerf_min(s->witness_count, MOST_WITNESSES); i++)
        if (make_case(s, s->witnesses[i], &it) && run(s, kernel, &it) > 0)
            return false;
    return true;
}

static void lower_needless(search *s, const uint8_t *floors)
{
    for (size_t i = 0; i < KERF_COUNT_OF(clauses); i++) {
        const uint8_t before = s->levels[i];
        s->levels[i] = floors[i];
        while (s->levels[i] < before && !witnesses_pass(s))
            s->levels[i]++;
    }
}

/* A kernel among many gets less. */
static double seconds_for(const kerf_investigator *investigator)
{
    const double left = investigator->request->deadline - kerf_now();
    return !investigator->by_clock
               ? 2
               : fmin(0.03 + 0.02 * fmax(left, 0) / investigator->target->count, 1);
}

void kerf_suggest_clauses(const kerf_examination *q, kerf_text *text)
{
    kerf_kernel_memory *memory = kerf_memory_of_kernel(q->investigator, q->kernel);
    uint8_t levels[KERF_MOST_SUGGESTED];
    const double seconds = seconds_for(q->investigator);
    search s = {q, memcpy(levels, memory->clauses, sizeof levels), .end = kerf_now() + seconds / 2};
    const double timeout =
        kerf_shorten_timeout(q->investigator->executor, &(kerf_signature){KERF_CRASH});
    /* What an earlier finding of this kernel needed stays, and may be enough. */
    bool covered = run(&s, under_clauses(&s), &q->it) == 0;
    if (!covered && cover_sample(&s)) {
        lower_needless(&s, memory->clauses);
        s.end = kerf_now() + seconds / 2;
        covered = cover_sample(&s);
    }
    kerf_executor_set_timeout(q->investigator->executor, timeout);
    if (!covered) {
        kerf_text_printf(text, "no clause of a contract");
        return;
    }
    memcpy(memory->clauses, levels, sizeof levels);
    for (size_t i = 0; i < KERF_COUNT_OF(clauses); i++)
        levels[i] += levels[i] > 0 && clauses[i].is_measured && clauses[i].values[levels[i]];
    write_clauses(levels, ", ", text);
}
