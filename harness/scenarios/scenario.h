/* The sorts of case, each of which looks for faults that the others cannot show. Each has a file
 * here that generates, runs and shrinks its cases. What makes such a case valid, and how it is
 * stored and shown, is in harness/case/, since the kerf process needs that too. */
#ifndef KERF_SCENARIOS_SCENARIO_H
#define KERF_SCENARIOS_SCENARIO_H

#include "harness/call/runnable.h"
#include "harness/generate/generate.h"

/* Stored triggers hold these numbers. */
typedef enum {
    KERF_ORDINARY,     /* one valid call */
    KERF_INVALID_CALL, /* one invalid argument */
    KERF_SEQUENCE,     /* several calls, one after another */
    KERF_THREADS,      /* several calls at once */
    KERF_POOL,         /* one call on the library's thread pool */
    KERF_FAR,          /* a few elements, with offsets past 32 bits */
    KERF_TILED,        /* billions of elements */
    KERF_LADDER,       /* sizes of real models; such a case is then an ordinary or a tiled one */
    KERF_SCENARIO_END
} kerf_scenario;

/* What a scenario needs of the minimizer, which owns all that this points to. */
typedef struct kerf_shrinker {
    const kerf_runnable *kernel;
    const kerf_signature *signature;
    const kerf_verdict *verdict; /* of the last case that showed the fault */
    bool any_tensor; /* the same instruction on another tensor or side will do, as the signature */
    /* Repairs the candidate, and makes it the best if it shows the fault. */
    bool (*adopt)(struct kerf_shrinker *shrinker, kerf_case *best);
    /* For a valid case. */
    bool (*fails)(struct kerf_shrinker *shrinker, const kerf_case *it);
    void *context;
    kerf_case candidate;
} kerf_shrinker;

static inline kerf_case *kerf_copy(kerf_shrinker *shrinker, const kerf_case *it)
{
    kerf_case_copy(&shrinker->candidate, it);
    return &shrinker->candidate;
}

static inline bool kerf_adopt(kerf_shrinker *shrinker, kerf_case *best)
{
    return shrinker->adopt(shrinker, best);
}

typedef struct {
    /* Its share of a kernel's time; and for a budget in cases, the cost that it is taken to have.
     */
    double share, cost;
    /* Whether the kernel has such cases; NULL if all do. */
    bool (*applies)(const kerf_domain *domain);
    /* One try. */
    bool (*generate)(const kerf_domain *domain, kerf_random *random, kerf_case *it);
    void (*run)(const kerf_runnable *runnable, const kerf_case *it, kerf_progress *progress);
    /* Says what a failure means in such a case. May be NULL. */
    void (*interpret)(const kerf_runnable *runnable, const kerf_case *it, kerf_verdict *verdict);
    /* Simplifies what it has added to any case, and returns whether it did. May be NULL. */
    bool (*shrink)(kerf_shrinker *shrinker, kerf_case *it);
} kerf_scenario_info;

extern const kerf_scenario_info *const kerf_scenarios[KERF_SCENARIO_END];

kerf_scenario kerf_scenario_of(const kerf_case *it);

/* False if the domain has no such case, or none came up in many tries. */
bool kerf_generate_scenario(const kerf_domain *domain, kerf_scenario scenario, kerf_random *random,
                            kerf_case *it);

/* The one way in which a case is run and judged, for fuzzing, replay, minimizing and tests alike.
 * It runs the kernel in the calling process, after kerf_steps_init. The case must be in the
 * kernel's domain. The result is in progress->verdict. */
void kerf_run_case(const kerf_runnable *runnable, const kerf_case *it, kerf_progress *progress);

/* Runs each scenario's pass. Returns whether any changed the case. */
bool kerf_shrink_scenario(kerf_shrinker *shrinker, kerf_case *it);

#endif
