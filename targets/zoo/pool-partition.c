/* A relu that gives each thread an equal share, and nobody the elements that are left over. */
#include "targets/zoo/zoo.h"

#include <pthread.h>

enum { MOST_THREADS = 16, GRAIN = 32 }; /* a thread is worth starting for so many elements */

typedef struct {
    const int32_t *in;
    int32_t *out;
    int64_t count;
    pthread_t thread;
    bool started;
} share;

static void *relu(void *argument)
{
    const share *part = argument;
    for (int64_t i = 0; i < part->count; i++)
        part->out[i] = part->in[i] > 0 ? part->in[i] : 0;
    return NULL;
}

static kerf_status run(const kerf_call *call)
{
    const int32_t *in = kerf_data(call, "input");
    int32_t *out = kerf_data(call, "output");
    const int64_t count = count_of(call, "input");
    const int64_t threads =
        kerf_clamp(count / GRAIN, 1, kerf_min(kerf_pool_threads(call), MOST_THREADS));
    const int64_t each = count / threads;
    share parts[MOST_THREADS];
    for (int64_t t = 0; t < threads; t++) {
        const bool last = t == threads - 1;
        parts[t] = (share){in + t * each, out + t * each, FIXED && last ? count - t * each : each};
        parts[t].started = !last && pthread_create(&parts[t].thread, NULL, relu, &parts[t]) == 0;
        if (!parts[t].started)
            relu(&parts[t]);
    }
    for (int64_t t = 0; t < threads; t++)
        if (parts[t].started)
            pthread_join(parts[t].thread, NULL);
    return KERF_OK;
}

ZOO_KERNEL("relu_i32", "relu", KERF_I32, .contract = {.thread_pool = true, .narrow = true},
           .run = run);
