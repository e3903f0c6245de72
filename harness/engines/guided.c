#include "harness/engines/guided.h"

#include "base/clock.h"
#include "base/files.h"
#include "harness/case/bytes.h"
#include "harness/case/corpus.h"
#include "harness/engines/sweep.h"

#include <stdlib.h>

enum { NEW_SEEDS = 8 };

static kerf_case it;
static kerf_text saved;

static bool seed_kernel(const kerf_session *session, int kernel, const char *seeds,
                        kerf_error *error)
{
    char *folder = kerf_corpus_folder(session->request->corpus, session->domains[kernel].kernel);
    char **names = kerf_list_folder(folder, "");
    bool good = true;
    for (char **name = names; good && *name; name++) {
        char *path = kerf_format_string("%s/%s", folder, *name);
        kerf_error unread;
        if (kerf_read_file(path, KERF_MAX_CASE_BYTES, &saved, &unread) && saved.size > 0)
            good = kerf_corpus_add_bytes(seeds, &saved, error);
        free(path);
    }
    kerf_free_names(names);
    free(folder);

    const kerf_domain *domain = &session->domains[kernel];
    kerf_random random = {kerf_hash_string((uint64_t)session->request->seed, domain->kernel)};
    for (int i = 0; good && i < NEW_SEEDS && kerf_generate(domain, &random, &it); i++) {
        kerf_case_to_bytes(&it, &saved);
        good = kerf_corpus_add_bytes(seeds, &saved, error);
    }
    return good;
}

char *kerf_guided_seeds(const kerf_session *session, kerf_error *error)
{
    kerf_feedback_watch_comparisons();
    char *seeds = kerf_format_string("%s/seeds", session->request->scratch);
    bool good = kerf_make_folder(seeds, error);
    for (int kernel = 0; good && kernel < session->target->count; kernel++)
        good = seed_kernel(session, kernel, seeds, error);
    if (good)
        return seeds;
    free(seeds);
    return NULL;
}

static void teach_guide(kerf_guide *guide, const kerf_domain *domain, bool got_further)
{
    int64_t differences[KERF_MOST_MISSES];
    guide->hints = *kerf_feedback_hints();
    if (got_further)
        kerf_guide_add_frontier(guide, &it);
    /* A backlog of leads would crowd out those of a case that has just got further. */
    if (got_further || guide->leads_taken == guide->leads_added)
        for (int i = kerf_feedback_near_misses(differences) - 1; i >= 0; i--)
            kerf_guide_add_leads(guide, domain, &it, differences[i]);
}

/* The mutator makes ordinary cases only, so the sweep gets a share of the time for the others. */
static bool sweep_aside(kerf_session *session, kerf_error *error)
{
    static const double rest_per_second = 4;
    static kerf_sweeper *sweeper;
    static double due;
    const double start = kerf_now();
    if (session->request->cases > 0 || start < due)
        return true;
    if (!sweeper)
        sweeper = kerf_sweeper_create(session, false);
    const bool stepped = kerf_sweeper_step(sweeper, error);
    const double end = kerf_now();
    /* Tiled cases and triage keep accounts of their own. */
    due = stepped ? end + rest_per_second * fmin(end - start, 0.1) : INFINITY;
    return !error->text[0];
}

bool kerf_guided_step(kerf_session *session, const void *bytes, size_t size,
                      kerf_feedback *feedback, kerf_guide *guide, kerf_error *error)
{
    feedback->count = 0;
    if (!sweep_aside(session, error))
        return false;
    const int kernel =
        kerf_case_from_any_bytes(session->domains, session->target->count, bytes, size, &it);
    if (kernel < 0 || kerf_session_risk(session, kernel, &it) == KERF_AVOIDED)
        return true;
    kerf_verdict verdict;
    const double start = kerf_now();
    kerf_executor_run(session->executor, &session->target->kernels[kernel], &it, &verdict);
    if (verdict.outcome != KERF_PASSED && verdict.outcome != KERF_REJECTED)
        return kerf_session_fault(session, kernel, &verdict, kerf_now() - start, error);
    kerf_session_count(session, kernel, &verdict);
    kerf_feedback_add_edges(feedback);
    if (verdict.outcome == KERF_PASSED)
        kerf_feedback_add_features(feedback, &it);
    const kerf_novelty novelty = kerf_feedback_note(feedback);
    const bool got_further = novelty == KERF_NEW_EDGE || kerf_feedback_came_closer();
    if (got_further || novelty != KERF_SEEN_BEFORE)
        teach_guide(guide, &session->domains[kernel], got_further);
    if (novelty == KERF_SEEN_BEFORE)
        return true;
    KERF_SET_STRING(it.target, session->target->info.name);
    return kerf_corpus_add(session->request->corpus, &it, error);
}
