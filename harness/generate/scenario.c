#include "harness/generate/scenario.h"

#include "harness/case/schedule.h"

kerf_scenario kerf_scenario_of(const kerf_case *it)
{
    kerf_geometry geometry;
    if (it->invalid.kind)
        return KERF_INVALID_CALL;
    if (it->schedule.mode != KERF_ONCE)
        return it->schedule.mode == KERF_THREADED ? KERF_THREADS : KERF_SEQUENCE;
    if (it->huge)
        return kerf_case_geometry(it, &geometry) && geometry.tiled ? KERF_TILED : KERF_FAR;
    return it->schedule.pool > 1 ? KERF_POOL : KERF_ORDINARY;
}

static kerf_scale modest_scale(kerf_random *random)
{
    static const kerf_scale scales[] = {KERF_TINY, KERF_TINY, KERF_SMALL, KERF_SMALL, KERF_TAILS};
    return KERF_PICK(random, scales);
}

static int64_t draw_excess(kerf_random *random)
{
    static const int64_t limits[] = {INT32_MAX,        INT32_MAX / 2 + 1, UINT32_MAX,
                                     INT64_C(1) << 32, INT64_MAX / 2 + 1, INT64_MAX};
    const int64_t draw = kerf_below(random, 8);
    const int64_t size = draw < 4   ? 1
                         : draw < 6 ? kerf_between(random, 2, kerf_one_in(random, 2) ? 4 : 300)
                                    : KERF_PICK(random, limits);
    if (kerf_one_in(random, 16))
        return 0;
    return kerf_one_in(random, 2) ? size : -size - (draw >= 6 && kerf_one_in(random, 2));
}

static bool generate_invalid(const kerf_domain *domain, kerf_random *random, kerf_case *it)
{
    kerf_slot slots[KERF_MAX_SLOTS];
    kerf_geometry geometry;
    if (!kerf_generate_at(domain, modest_scale(random), random, it))
        return false;
    /* Ranges are narrowest, and checks likeliest to be missing, beside an empty axis. */
    const int sizes = kerf_list_slots(domain, it, KERF_SIZES, slots);
    if (sizes > 0 && kerf_one_in(random, 6))
        *kerf_slot_in(it, slots[kerf_below(random, sizes)]) = 0;
    for (int tries = 0; tries < 8; tries++) {
        const kerf_invalid_kind kind =
            kerf_one_in(random, 2)
                ? KERF_BAD_PARAM
                : (kerf_invalid_kind)kerf_between(random, KERF_BAD_SHAPE, KERF_BAD_INDEX);
        const int count =
            kind == KERF_BAD_PARAM ? kerf_param_count(it->op) : kerf_tensor_count(it->op);
        it->invalid.kind = kind;
        it->invalid.which = (int)kerf_below(random, count);
        it->invalid.axis = (int)kerf_below(random, kerf_one_in(random, 2) ? 2 : KERF_MAX_RANK);
        it->invalid.excess = draw_excess(random);
        if (kerf_repair(domain, it, &geometry))
            return true;
    }
    return false;
}

/* Other calls are often the same as the case's own but for their buffers, or differ in one number:
 * that is when an operator takes a short cut. */
static void draw_other(const kerf_domain *domain, kerf_random *random, kerf_case *it, int index)
{
    static kerf_case other;
    kerf_slot slots[KERF_MAX_SLOTS];
    const int64_t style = kerf_below(random, 4);
    kerf_schedule_call(domain, it, it->schedule.others, &other);
    int count = kerf_list_slots(domain, it, KERF_ALL_KINDS, slots);
    for (int i = count - 1; it->schedule.mode != KERF_IN_TURN && i >= 0; i--)
        if (!(domain->reused_params >> slots[i].param & 1))
            slots[i] = slots[--count];
    const bool changed = style == 1 ? kerf_generate_at(domain, modest_scale(random), random, &other)
                                    : style > 1 && count > 0;
    if (changed && style > 1)
        kerf_draw_slot(domain, &other, slots[kerf_below(random, count)], modest_scale(random),
                       random);
    if (changed && kerf_fit(domain, &other, KERF_TAILS, NULL, 0, random))
        kerf_schedule_set_other(it, index, &other);
}

static bool generate_schedule(const kerf_domain *domain, kerf_schedule_mode mode,
                              kerf_random *random, kerf_case *it)
{
    kerf_geometry geometry;
    if (!kerf_generate_at(domain, modest_scale(random), random, it))
        return false;
    kerf_schedule *schedule = &it->schedule;
    schedule->mode = mode;
    schedule->others = kerf_one_in(random, 3) ? (int)kerf_between(random, 2, KERF_MAX_OTHERS) : 1;
    schedule->fill = kerf_draw_fill(random);
    schedule->same_buffers = kerf_one_in(random, 3);
    if (!kerf_one_in(random, 8))
        schedule->pause_at = (int)kerf_below(random, kerf_tensor_count(it->op));
    for (int index = 0; mode != KERF_TWICE && index < schedule->others; index++)
        draw_other(domain, random, it, index);
    return kerf_repair(domain, it, &geometry);
}

static bool generate_sequence(const kerf_domain *domain, kerf_random *random, kerf_case *it)
{
    static const kerf_schedule_mode modes[] = {KERF_TWICE, KERF_IN_TURN, KERF_REUSED, KERF_REUSED,
                                               KERF_REUSED};
    return generate_schedule(domain, KERF_PICK(random, modes), random, it);
}

static bool generate_threads(const kerf_domain *domain, kerf_random *random, kerf_case *it)
{
    if (!generate_schedule(domain, KERF_THREADED, random, it))
        return false;
    /* Each of these costs a process. What is set up once seldom touches a tensor meanwhile. */
    it->schedule.cold = kerf_one_in(random, 16);
    if (it->schedule.cold && !kerf_one_in(random, 4))
        it->schedule.pause_at = -1;
    return true;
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

static bool applies(const kerf_domain *domain, kerf_scenario scenario)
{
    bool large = false;
    for (int tensor = 0; domain->op->tensors[tensor].name; tensor++)
        large |= !domain->layouts[tensor].narrow &&
                 (scenario != KERF_FAR || domain->layouts[tensor].gaps);
    switch (scenario) {
    case KERF_INVALID_CALL:
        return domain->checked_params || domain->checked_tensors;
    case KERF_THREADS:
        return domain->concurrent;
    case KERF_POOL:
        return domain->thread_pool;
    case KERF_FAR:
    case KERF_TILED:
        return large && domain->max_dim >= KERF_MAX_SIZE;
    default:
        return true;
    }
}

bool kerf_generate_scenario(const kerf_domain *domain, kerf_scenario scenario, kerf_random *random,
                            kerf_case *it)
{
    static bool (*const generators[])(const kerf_domain *, kerf_random *, kerf_case *) = {
        [KERF_INVALID_CALL] = generate_invalid, [KERF_SEQUENCE] = generate_sequence,
        [KERF_THREADS] = generate_threads,      [KERF_POOL] = generate_pooled,
        [KERF_FAR] = kerf_generate_far,         [KERF_TILED] = kerf_generate_tiled};
    if (scenario == KERF_ORDINARY)
        return kerf_generate(domain, random, it);
    for (int tries = applies(domain, scenario) ? 100 : 0; tries > 0; tries--)
        if (generators[scenario](domain, random, it))
            return true;
    return false;
}
