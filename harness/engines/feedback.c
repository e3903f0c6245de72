#include "harness/engines/feedback.h"

#include "harness/memory/arena.h"

enum { MOST_MODULES = 64 };

static struct {
    uint8_t *begin, *end;
} modules[MOST_MODULES];
static int module_count;

static struct shared {
    kerf_feedback edges;
    kerf_hints hints;
    uint8_t seen[KERF_MAP_SLOTS]; /* a bit for each class of hit count */
} * shared;

void kerf_feedback_init(void)
{
    if (!shared)
        shared = kerf_map_zeros(sizeof *shared, true);
}

void kerf_feedback_publish_edges(void)
{
    uint64_t slot = 0;
    shared->edges.count = 0;
    for (int module = 0; module < module_count; module++) {
        uint8_t *counters = modules[module].begin;
        const size_t count = (size_t)(modules[module].end - counters);
        for (size_t i = 0; i < count; i++) {
            uint64_t word = 1;
            if (i % 8 == 0 && i + 8 <= count)
                __builtin_memcpy(&word, counters + i, 8);
            if (word == 0) {
                i += 7;
            } else if (counters[i]) {
                kerf_feedback_mark(&shared->edges, (slot + i) % KERF_EDGE_SLOTS, counters[i]);
                counters[i] = 0;
            }
        }
        slot += count;
    }
}

void kerf_feedback_add_edges(kerf_feedback *feedback)
{
    for (uint32_t i = 0; i < shared->edges.count && i < KERF_MOST_MARKS; i++)
        kerf_feedback_mark(feedback, shared->edges.marks[i].slot % KERF_EDGE_SLOTS,
                           (uint8_t)shared->edges.marks[i].hits);
}

bool kerf_feedback_note(const kerf_feedback *feedback)
{
    bool novel = false;
    for (uint32_t i = 0; i < feedback->count; i++) {
        const unsigned hits = feedback->marks[i].hits | 1U;
        const uint8_t bit = (uint8_t)(1U << (31 - __builtin_clz(hits)));
        novel |= !(shared->seen[feedback->marks[i].slot] & bit);
        shared->seen[feedback->marks[i].slot] |= bit;
    }
    return novel;
}

void kerf_feedback_totals(int64_t *edges, int64_t *features)
{
    *edges = *features = 0;
    for (int slot = 0; slot < KERF_MAP_SLOTS; slot++)
        *(slot < KERF_EDGE_SLOTS ? edges : features) += shared->seen[slot] != 0;
}

const kerf_hints *kerf_feedback_hints(void)
{
    return &shared->hints;
}

/* The hooks that -fsanitize=fuzzer-no-link calls. They take the place of libFuzzer's own, which
 * would collect in the wrong process. */

static void add_hint(uint64_t constant)
{
    shared->hints.values[(constant * UINT64_C(0x9e3779b97f4a7c15) >> 40) % KERF_HINTS] = constant;
}

void __sanitizer_cov_8bit_counters_init(uint8_t *begin, uint8_t *end)
{
    for (int module = 0; module < module_count; module++)
        if (modules[module].begin == begin)
            return;
    if (module_count < MOST_MODULES) {
        modules[module_count].begin = begin;
        modules[module_count++].end = end;
    }
}

void __sanitizer_cov_pcs_init(const uintptr_t *begin, const uintptr_t *end)
{
    (void)begin, (void)end;
}

void __sanitizer_cov_trace_pc_indir(uintptr_t callee)
{
    (void)callee;
}

/* cases[0] is their number, and cases[1] their width. */
void __sanitizer_cov_trace_switch(uint64_t value, const uint64_t *cases)
{
    (void)value;
    for (uint64_t i = 0; i < cases[0] && i < 16; i++)
        add_hint(cases[2 + i]);
}

#define COMPARISON_HOOKS(bytes, type)                                      \
    void __sanitizer_cov_trace_const_cmp##bytes(type constant, type value) \
    {                                                                      \
        (void)value;                                                       \
        add_hint(constant);                                                \
    }                                                                      \
    void __sanitizer_cov_trace_cmp##bytes(type a, type b)                  \
    {                                                                      \
        (void)a, (void)b;                                                  \
    }

COMPARISON_HOOKS(1, uint8_t)
COMPARISON_HOOKS(2, uint16_t)
COMPARISON_HOOKS(4, uint32_t)
COMPARISON_HOOKS(8, uint64_t)
