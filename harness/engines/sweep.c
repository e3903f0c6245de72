/* The sweep: case i of a kernel follows from the seed, the kernel's name and i, and nothing else.
 */
#include "harness/engines/engines.h"

#include "harness/base/clock.h"
#include "harness/engines/feedback.h"

static const double batch_seconds = 0.004;

/* Features are only counted here, so a sample of the cases will do. */
enum { FEATURE_SAMPLING = 4 };

/* One kernel's cases. In shared memory: the executor's child generates them. */
typedef struct {
    const kerf_session *session;
    int kernel;
    uint64_t seed, next;
    int64_t quota; /* or -1 */
    bool barren;   /* the generator finds no case for it */
    double spent, batch_end, case_start;
} stream;

static bool is_finished(const stream *s)
{
    return s->barren ||
           (s->quota >= 0 && kerf_counts_reach(&s->session->counts[s->kernel], s->quota));
}

static bool next_case(void *context, kerf_case *it)
{
    stream *s = context;
    while (!is_finished(s) && (s->case_start = kerf_now()) < s->batch_end) {
        kerf_random random = {kerf_hash_number(s->seed, s->next++)};
        s->barren = !kerf_generate(&s->session->domains[s->kernel], &random, it);
        if (!s->barren && !kerf_session_skips(s->session, s->kernel, it))
            return true;
    }
    return false;
}

static void case_done(void *context, const kerf_case *it, const kerf_verdict *verdict)
{
    static kerf_feedback features;
    const stream *s = context;
    kerf_session_count(s->session, s->kernel, verdict);
    if (s->next % FEATURE_SAMPLING == 0 && verdict->outcome == KERF_PASSED) {
        features.count = 0;
        kerf_feedback_add_features(&features, it);
        kerf_feedback_note(&features);
    }
}

/* The more parameters a kernel has, the more corners. */
static double time_share(const kerf_domain *domain)
{
    double share = 2;
    for (int param = 0; domain->op->params[param].name; param++)
        share += domain->params[param].varies * (domain->op->params[param].axes ? 2 : 1);
    return share;
}

/* Each kernel has its share of the time, so one that is slow or crashes spends only its own. */
static stream *least_served(stream *streams, int count)
{
    stream *least = NULL;
    for (int i = 0; i < count; i++)
        if (!is_finished(&streams[i]) && (!least || streams[i].spent < least->spent))
            least = &streams[i];
    return least;
}

bool kerf_sweep(kerf_session *session, kerf_error *error)
{
    static kerf_feedback edges;
    const int count = session->target->count;
    const int64_t cases = session->request->cases;
    stream *streams = kerf_map_zeros((size_t)count * sizeof *streams, true);
    for (int i = 0; i < count; i++)
        streams[i] = (stream){
            .session = session,
            .kernel = i,
            .seed = kerf_hash_string((uint64_t)session->request->seed, session->domains[i].kernel),
            .quota = cases > 0 ? cases / count + (i < cases % count) : -1};
    kerf_executor_reset(session->executor); /* a child from before would not see the streams */

    for (stream *s; kerf_session_continues(session) && (s = least_served(streams, count));) {
        const double start = kerf_now();
        const kerf_batch batch = {next_case, case_done, s};
        kerf_verdict verdict;
        s->batch_end = start + batch_seconds;
        if (kerf_executor_batch(session->executor, &session->target->kernels[s->kernel], &batch,
                                &verdict)) {
            edges.count = 0;
            kerf_feedback_add_edges(&edges);
            kerf_feedback_note(&edges);
        } else if (!kerf_session_fault(session, s->kernel, &verdict, kerf_now() - s->case_start,
                                       error)) {
            return false;
        }
        s->spent += (kerf_now() - start) / time_share(&session->domains[s->kernel]);
    }
    return true;
}
