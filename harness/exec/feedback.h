/* What tells the engines that a case is new: the edges that it took in instrumented code, and
 * features of the case itself, which is all that prebuilt libraries give. kerf collects both and
 * hands them to whichever engine runs, so one build of a target serves all three. The state is
 * global, since the compiler's hooks are, and is shared with the executor's child. */
#ifndef KERF_EXEC_FEEDBACK_H
#define KERF_EXEC_FEEDBACK_H

#include "harness/generate/generate.h"

enum { KERF_EDGE_SLOTS = 3 << 13, KERF_MAP_SLOTS = 1 << 15, KERF_MOST_MARKS = 4096 };

/* The slots of an engine's counter map that are not zero. */
typedef struct {
    uint32_t count;
    struct {
        uint16_t slot;
        uint16_t hits; /* 1..255 */
    } marks[KERF_MOST_MARKS];
} kerf_feedback;

/* Call before any instrumented code is loaded. */
void kerf_feedback_init(void);

/* Whether some module's edge counters start in this range of addresses. */
bool kerf_feedback_has_counters_in(uintptr_t start, size_t size);

/* In the child, after a kernel ran: publishes the edge counters, and clears them. */
void kerf_feedback_publish_edges(void);

/* Adds what the child last published. */
void kerf_feedback_add_edges(kerf_feedback *feedback);

/* Adds classes of the case's sizes, tails, attributes, strides, placement and fills. */
void kerf_feedback_add_features(kerf_feedback *feedback, const kerf_case *it);

typedef enum { KERF_SEEN_BEFORE, KERF_NEW_FEATURE, KERF_NEW_EDGE } kerf_novelty;

/* Notes the feedback as seen. A new count for a known edge is a new feature. */
kerf_novelty kerf_feedback_note(const kerf_feedback *feedback);

void kerf_feedback_totals(int64_t *edges, int64_t *features);

/* Has the comparison hooks work from now on. The sweep has no use for them. */
void kerf_feedback_watch_comparisons(void);

/* Whether the last case came nearer to making some comparison equal than any before. */
bool kerf_feedback_came_closer(void);
const kerf_hints *kerf_feedback_hints(void);

/* Lists by how much the last case missed the comparisons that have never come out equal, and
 * returns how many. Each is listed only a few times. */
enum { KERF_MOST_MISSES = 16 };
int kerf_feedback_near_misses(int64_t *differences);

static inline void kerf_feedback_mark(kerf_feedback *feedback, uint64_t slot, uint8_t hits)
{
    if (feedback->count < KERF_MOST_MARKS) {
        feedback->marks[feedback->count].slot = (uint16_t)slot;
        feedback->marks[feedback->count++].hits = hits;
    }
}

static inline void kerf_feedback_to_map(const kerf_feedback *feedback, uint8_t *map)
{
    for (uint32_t i = 0; i < feedback->count; i++)
        map[feedback->marks[i].slot % KERF_MAP_SLOTS] = (uint8_t)feedback->marks[i].hits;
}

#endif
