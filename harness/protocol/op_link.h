/* A plugin's own ops, for a process that must not load the plugin. That process gets stand-ins,
 * which have the ops' descriptions and pass each range, shape and constraint on to a worker. A
 * stand-in has no reference. All of it lasts as long as the process. */
#ifndef KERF_PROTOCOL_OP_LINK_H
#define KERF_PROTOCOL_OP_LINK_H

#include "harness/case/case.h"

/* Where a new process finds its end of the link, a stream socket. */
enum { KERF_OPS_DESCRIPTOR = 182 };

/* Answers until the other end closes. `ops` ends with NULL, or is NULL. */
void kerf_serve_ops(int link, const kerf_op *const *ops);

/* Adds a stand-in to kerf_ops for each op that is not there yet. Fails if one is there with another
 * description. Once the worker is gone, no case of its ops is valid. */
bool kerf_borrow_ops(int link, kerf_error *error);

#endif
