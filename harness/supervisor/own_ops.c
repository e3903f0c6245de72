#include "harness/supervisor/own_ops.h"

#include "harness/protocol/op_link.h"
#include "harness/supervisor/process.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* It lasts as long as this process. */
static bool start_server(const kerf_catalog *catalog, const kerf_entry *entry, int link,
                         kerf_error *error)
{
    kerf_worker worker;
    kerf_request request = {.job = KERF_SERVE_OPS};
    kerf_entry_request(catalog, entry, "", &request);
    dup2(link, KERF_OPS_DESCRIPTOR);
    const bool started = kerf_worker_start(&worker, catalog->lane, &request, error);
    close(KERF_OPS_DESCRIPTOR);
    kerf_request_free(&request);
    return started;
}

bool kerf_entry_add_ops(const kerf_catalog *catalog, const kerf_entry *entry, kerf_error *error)
{
    int ends[2];
    bool needs_worker = false;
    if (entry->info.ops.size == 0)
        return true;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return kerf_fail(error, "cannot start a worker: %s", strerror(errno));
    const bool borrowed = kerf_borrow_ops(&entry->info.ops, ends[0], &needs_worker, error);
    const bool served = !needs_worker || start_server(catalog, entry, ends[1], error);
    close(ends[1]);
    if (!needs_worker)
        close(ends[0]);
    return borrowed && served;
}
