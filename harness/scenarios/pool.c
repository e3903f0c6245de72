/* One call on the library's own thread pool. */
#include "harness/call/step.h"
#include "harness/scenarios/scenario.h"

static bool has_pool(const kerf_domain *domain)
{
    return domain->thread_pool;
}

/* Libraries keep small work on one thread. */
static bool generate_pooled(const kerf_domain *domain, kerf_random *random, kerf_case *it)
{
    static const int pools[] = {2, 2, 2, 3, 3, 4, 4, 5, 7, 8, 16};
    const kerf_scale scale = kerf_one_in(random, 24)
                                 ? KERF_LARGE
                                 : (kerf_scale)kerf_between(random, KERF_TINY, KERF_LONG);
    if (!kerf_generate_at(domain, scale, random, it))
        return false;
    it->schedule.pool = KERF_PICK(random, pools);
    return true;
}

static bool shrink_pool(kerf_shrinker *shrinker, kerf_case *it)
{
    bool changed = false;
    for (int pool = 1; pool < it->schedule.pool; pool++) {
        kerf_copy(shrinker, it)->schedule.pool = pool;
        changed |= kerf_adopt(shrinker, it);
    }
    return changed;
}

const kerf_scenario_info kerf_pool_scenario = {
    .share = 0.1,
    .cost = 20,
    .applies = has_pool,
    .generate = generate_pooled,
    .run = kerf_run_once,
    .shrink = shrink_pool,
};
