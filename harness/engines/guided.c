#include "harness/engines/guided.h"

#include "harness/base/clock.h"
#include "harness/base/files.h"
#include "harness/case/bytes.h"
#include "harness/case/corpus.h"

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
    char *seeds = kerf_format_string("%s/seeds", session->request->scratch);
    bool good = kerf_make_folder(seeds, error);
    for (int kernel = 0; good && kernel < session->target->count; kernel++)
        good = seed_kernel(session, kernel, seeds, error);
    if (good)
        return seeds;
    free(seeds);
    return NULL;
}

bool kerf_guided_step(kerf_session *session, const void *bytes, size_t size,
                      kerf_feedback *feedback, kerf_error *error)
{
    feedback->count = 0;
    const int kernel =
        kerf_case_from_any_bytes(session->domains, session->target->count, bytes, size, &it);
    if (kernel < 0 || kerf_session_skips(session, kernel, &it))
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
    if (!kerf_feedback_note(feedback))
        return true;
    KERF_SET_STRING(it.target, session->target->info.name);
    return kerf_corpus_add(session->request->corpus, &it, error);
}
