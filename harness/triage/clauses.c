/* Each failing case raises the first clause in the table that helps it, by as little as helps as
 * much. Once all cases pass, clauses that later ones have made needless are lowered again. */
#include "harness/triage/clauses.h"

#include "base/clock.h"
#include "harness/case/contract_file.h"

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

typedef enum {
    IGNORES_ZERO_SIGN,
    NAN_BY_CLASS,
    FLUSH_TO_ZERO,
    SKIPS_ZEROS,
    NAN_UNSPECIFIED,
    UNSCALED_NORM,
    NAIVE_VARIANCE,
    CODES_OFF,
    ULPS,
    NORMWISE,
    RELATIVE_ERROR,
    ABSOLUTE_ERROR,
    ACCUMULATOR,
    FINITE_INPUTS,
    INPUT_MAX, /* input_min mirrors it, unless that has a level of its own */
    INPUT_MIN
} clause_id;

/* From the one that gives away least. */
static const struct clause {
    const char *key;
    const char *values[MOST_LEVELS]; /* from the weakest; they end with NULL */
    bool is_measured;                /* more cases may need the next value, so that is suggested */
    bool is_for_sums;                /* and is no help where it leaves a case unjudged */
    /* Its last values are only for element-wise ops. Elsewhere they would hide lost terms, or move
     * the inputs of any case. */
    int elementwise_levels;
} clauses[] = {
    [IGNORES_ZERO_SIGN] = {"ignores_zero_sign", {"true"}},
    [NAN_BY_CLASS] = {"nan_by_class", {"true"}},
    [FLUSH_TO_ZERO] = {"flush_to_zero", {"true"}},
    [SKIPS_ZEROS] = {"skips_zeros", {"true"}},
    [NAN_UNSPECIFIED] = {"nan_unspecified", {"true"}},
    [UNSCALED_NORM] = {"unscaled_norm", {"true"}},
    [NAIVE_VARIANCE] = {"naive_variance", {"true"}},
    [CODES_OFF] = {"codes_off", {"1", "2"}},
    [ULPS] = {"ulps", {"2", "4", "8", "16", "32", "64"}, true},
    [NORMWISE] = {"normwise", {"true", "16384"}, .is_for_sums = true},
    [RELATIVE_ERROR] = {"relative_error", {ERRORS}, true, .elementwise_levels = 3},
    [ABSOLUTE_ERROR] = {"absolute_error", {ERRORS}, true, .elementwise_levels = 12},
    [ACCUMULATOR] = {"accumulator", {"f32", "f16", "bf16"}, .is_for_sums = true},
    [FINITE_INPUTS] = {"finite_inputs", {"true"}},
    [INPUT_MAX] = {"input_max", {SIZES}, .elementwise_levels = 2},
    [INPUT_MIN] = {"input_min", {"0", "1.2e-38"}, .elementwise_levels = 2},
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

static int level_count(const struct clause *clause, const kerf_op *op)
{
    int count = 0;
    while (clause->values[count])
        count++;
    return op->elementwise || op->is_check ? count : count - clause->elementwise_levels;
}

static void write_clauses(const uint8_t *levels, const char *separator, kerf_text *text)
{
    for (size_t i = 0; i < KERF_COUNT_OF(clauses); i++) {
        const char *value = levels[i] ? clauses[i].values[levels[i] - 1] : NULL;
        if (value && i == INPUT_MAX && !levels[INPUT_MIN])
            kerf_text_item(text, separator, "%s = -%s", clauses[INPUT_MIN].key, value);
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
    variant->own_reference = own->own_reference;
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
        const int top = level_count(&clauses[i], it->op);
        s->levels[i] = (uint8_t)top;
        const int64_t least = before < top ? run(s, under_clauses(s), it) : wrong;
        s->levels[i] = before;
        /* A check may be element-wise too, for all that kerf knows. */
        if (least >= wrong || (clauses[i].is_for_sums && it->op->elementwise) ||
            (i == NORMWISE && it->op->is_check))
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
    for (int64_t number = 0; number == 0 || (number < count && !s->is_cut && kerf_now() < s->end);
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

/* Whether the clauses would hide a lost term at the sizes of the examination's case. They do if a
 * few outstanding terms then fail, or are judged only under the kernel's own contract. */
static bool hides_lost_terms(search *s)
{
    enum { LONG_SUM = 256, FILLS = 8 };
    static kerf_case it;
    kerf_geometry geometry;
    bool judged = false;
    int first = 0;
    kerf_case_copy(&it, &s->q->it);
    if (!kerf_case_geometry(&it, &geometry) || geometry.longest < LONG_SUM || it.op->elementwise)
        return false;
    while (!kerf_is_input(it.op, first))
        first++;
    for (uint64_t seed = 0; seed < FILLS; seed++) {
        const kerf_fill_rule fill = seed % 2 ? KERF_FILL_FEW : KERF_FILL_PEAKS;
        for (int tensor = 0; tensor < geometry.count; tensor++)
            kerf_case_refill(&it, tensor, tensor == first ? fill : KERF_FILL_EXACT, seed);
        if (run(s, under_clauses(s), &it) > 0)
            return true;
        judged |= fill == KERF_FILL_FEW && !s->was_trivial;
    }
    return !judged && (run(s, s->q->kernel, &it) > 0 || !s->was_trivial);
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

/* Where the inputs must be limited anyway, a narrower range is better than a far larger error, as
 * with a sine whose reduction is short. */
static void narrow_range(search *s, const uint8_t *floors)
{
    enum { WORTHWHILE = 3 }; /* levels of error */
    uint8_t best[KERF_MOST_SUGGESTED];
    memcpy(best, s->levels, sizeof best);
    while (s->levels[INPUT_MAX] > 0 &&
           s->levels[INPUT_MAX] < level_count(&clauses[INPUT_MAX], s->q->it.op)) {
        uint8_t held[KERF_MOST_SUGGESTED];
        memcpy(held, floors, sizeof held);
        held[INPUT_MAX] = ++s->levels[INPUT_MAX];
        lower_needless(s, held);
        if (s->levels[RELATIVE_ERROR] + s->levels[ABSOLUTE_ERROR] + WORTHWHILE <=
            best[RELATIVE_ERROR] + best[ABSOLUTE_ERROR])
            memcpy(best, s->levels, sizeof best);
    }
    memcpy(s->levels, best, sizeof best);
}

/* A kernel among many gets less. */
static double seconds_for(const kerf_investigator *investigator)
{
    const double left = investigator->request->deadline - kerf_now();
    return !investigator->by_clock
               ? 2
               : fmin(0.03 + 0.1 * fmax(left, 0) / investigator->target->count, 2);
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
        narrow_range(&s, memory->clauses);
        s.end = kerf_now() + seconds / 2;
        covered = cover_sample(&s);
    }
    covered = covered && !hides_lost_terms(&s);
    kerf_executor_set_timeout(q->investigator->executor, timeout);
    if (!covered) {
        kerf_text_printf(text, "no clause of a contract");
        return;
    }
    memcpy(memory->clauses, levels, sizeof levels);
    for (size_t i = 0; i < KERF_COUNT_OF(clauses); i++)
        levels[i] += levels[i] > 0 && clauses[i].is_measured && clauses[i].values[levels[i]];
    /* One relative error says it better than that and ULPs. */
    const uint8_t ulps = levels[ULPS];
    levels[ULPS] = 0;
    if (!levels[RELATIVE_ERROR] || !witnesses_pass(&s))
        levels[ULPS] = ulps;
    write_clauses(levels, ", ", text);
}
