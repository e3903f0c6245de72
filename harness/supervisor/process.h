/* A worker, as the supervisor sees it. Each one that is started is ended with kerf_worker_end. */
#ifndef KERF_SUPERVISOR_PROCESS_H
#define KERF_SUPERVISOR_PROCESS_H

#include "harness/protocol/protocol.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;   /* 0 if it is not running */
    int reports; /* readable when there is something to receive */
    int output;
    kerf_text unread;
    double last_heard, patience;
    bool describes;
    bool done;
    bool killed;        /* it ended by a SIGKILL, before it was done */
    kerf_error problem; /* empty if there is none */
} kerf_worker;

/* Gets the messages that the worker itself does not take: all but problems and the end. */
typedef void kerf_listener(void *context, kerf_message_type type, kerf_wire *payload);

/* Lets the first worker that fuzzes in that lane start up before its request is known. Call it
 * once. */
void kerf_worker_start_early(const char *lane);

bool kerf_worker_start(kerf_worker *worker, const char *lane, kerf_request *request,
                       kerf_error *error);

/* Never blocks. False once the worker is done, dead, or has been silent for too long. */
bool kerf_worker_receive(kerf_worker *worker, kerf_listener *listen, void *context);

/* Kills whatever is left of it. False, with the reason, unless it did its job. */
bool kerf_worker_end(kerf_worker *worker, kerf_error *error);

/* All three in turn. */
bool kerf_worker_run(const char *lane, kerf_request *request, kerf_listener *listen, void *context,
                     kerf_error *error);

/* From now on, Ctrl-C asks the worker in kerf_worker_run to finish with what it has. A second one
 * ends this process. */
void kerf_workers_end_on_interrupt(void);
bool kerf_workers_interrupted(void);

/* Becomes gdb, with a worker stopped where it calls the kernel. Returns only if that fails. */
bool kerf_worker_debug(const char *lane, kerf_request *request, kerf_error *error);

#endif
