/* The review of a corpus. Each kernel's cases run from the shortest file on, and one is needed if
 * it reaches something that none before it did. The supervisor decides what to delete. */
#include "harness/engines/engines.h"

#include "base/clock.h"
#include "base/files.h"
#include "harness/case/bytes.h"
#include "harness/case/corpus.h"
#include "harness/exec/feedback.h"
#include "harness/exec/replay.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    kerf_text bytes;
} saved_case;

typedef struct {
    kerf_session *session;
    int kernel;
    kerf_corpus_review review;
    uint8_t seen[KERF_MAP_SLOTS]; /* by this kernel: a bit for each class of hit count */
} reviewer;

static int by_size(const void *first, const void *second)
{
    const saved_case *a = first;
    const saved_case *b = second;
    if (a->bytes.size != b->bytes.size)
        return a->bytes.size < b->bytes.size ? -1 : 1;
    return strcmp(a->name, b->name);
}

static bool adds_coverage(reviewer *r, const kerf_case *it, bool passed)
{
    static kerf_feedback feedback;
    bool adds = false;
    feedback.count = 0;
    kerf_feedback_add_edges(&feedback);
    if (passed)
        kerf_feedback_add_features(&feedback, it);
    kerf_feedback_note(&feedback);
    for (uint32_t i = 0; i < feedback.count; i++) {
        uint8_t *seen = &r->seen[feedback.marks[i].slot % KERF_MAP_SLOTS];
        const uint8_t bit = (uint8_t)(1U << (31 - __builtin_clz(feedback.marks[i].hits | 1U)));
        r->review.coverage += *seen == 0;
        adds |= !(*seen & bit);
        *seen |= bit;
    }
    return adds;
}

/* A case that fails or does not run says nothing of its worth, and is kept. */
static bool review_case(reviewer *r, const saved_case *saved, kerf_error *error)
{
    static kerf_case it;
    const kerf_runnable *kernel = &r->session->target->kernels[r->kernel];
    kerf_error unfit;
    bool needed = true;
    if (kerf_case_for_kernel(kernel, &saved->bytes, &it, &unfit) &&
        kerf_session_risk(r->session, r->kernel, &it) != KERF_AVOIDED) {
        kerf_verdict verdict;
        const double start = kerf_now();
        kerf_executor_run(r->session->executor, kernel, &it, &verdict);
        if (verdict.outcome == KERF_PASSED || verdict.outcome == KERF_REJECTED) {
            kerf_session_count(r->session, r->kernel, &verdict);
            needed = adds_coverage(r, &it, verdict.outcome == KERF_PASSED);
        } else if (!kerf_session_fault(r->session, r->kernel, &verdict, kerf_now() - start,
                                       error)) {
            return false;
        }
    }
    kerf_text_printf(needed ? &r->review.kept : &r->review.dropped, " %s ", saved->name);
    return true;
}

/* A session would wait for kernels that have had no case, and here some never get one. */
static bool has_time(kerf_session *session)
{
    const double deadline = session->request->deadline;
    return kerf_session_continues(session) && (deadline == 0 || kerf_now() < deadline);
}

static bool review_kernel(reviewer *r, kerf_error *error)
{
    const char *kernel = r->session->domains[r->kernel].kernel;
    char *folder = kerf_corpus_folder(r->session->request->corpus, kernel);
    char **names = kerf_list_folder(folder, "");
    saved_case *cases = NULL;
    size_t count = 0;
    for (char **name = names; *name; name++) {
        char *path = kerf_format_string("%s/%s", folder, *name);
        saved_case *saved = KERF_APPEND(cases, count);
        kerf_error unread;
        saved->name = *name;
        kerf_read_file(path, KERF_MAX_CASE_BYTES, &saved->bytes, &unread);
        free(path);
    }
    if (cases)
        qsort(cases, count, sizeof *cases, by_size);
    size_t done = 0;
    bool good = true;
    while (good && done < count && has_time(r->session))
        good = review_case(r, &cases[done++], error);
    if (good && count > 0 && done == count) {
        KERF_SET_STRING(r->review.kernel, kernel);
        kerf_wire_review(kerf_message_begin(KERF_SAYS_REVIEW), &r->review);
        kerf_message_send();
    }
    for (size_t i = 0; i < count; i++)
        kerf_text_free(&cases[i].bytes);
    free(cases);
    kerf_free_names(names);
    free(folder);
    return good;
}

bool kerf_review(kerf_session *session, kerf_error *error)
{
    static reviewer r;
    const int count = session->target->count;
    /* Where time runs out, it is not for the same kernels each night. */
    const int first = (int)((uint64_t)session->request->seed % (uint64_t)count);
    bool good = true;
    for (int i = 0; good && i < count && session->request->corpus[0] && has_time(session); i++) {
        r = (reviewer){session, (first + i) % count};
        good = review_kernel(&r, error);
        kerf_text_free(&r.review.kept);
        kerf_text_free(&r.review.dropped);
    }
    return good;
}
