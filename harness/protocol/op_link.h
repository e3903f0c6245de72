/* A plugin's own ops, for a process that must not load the plugin. That process gets stand-ins,
 * which have the ops' descriptions and no reference. An op with a signature is then whole. A rule
 * that is a C function can run only in a worker, so a stand-in passes each call of one on. All of
 * it lasts as long as the process. */
#ifndef KERF_PROTOCOL_OP_LINK_H
#define KERF_PROTOCOL_OP_LINK_H

#include "base/text.h"
#include "harness/case/case.h"

/* Where a new process finds its end of the link, a stream socket. */
enum { KERF_OPS_DESCRIPTOR = 182 };

void kerf_describe_own_ops(kerf_text *descriptions);

/* Answers until the other end closes. */
void kerf_serve_ops(int link);

/* Adds a stand-in to kerf_ops for each op that is not there yet, and fails if one is there with
 * another description. Sets `needs_worker` if any will use the link. Once the worker is gone, no
 * case of those is valid. */
bool kerf_borrow_ops(const kerf_text *descriptions, int link, bool *needs_worker,
                     kerf_error *error);

#endif
