#include "harness/supervisor/own_ops.h"

#include "harness/protocol/op_link.h"
#include "harness/supervisor/process.h"
#include "reference/registry.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool brings_ops(const kerf_entry *entry)
{
    for (size_t i = 0; i < entry->info.kernel_count; i++)
        if (!kerf_op_is_built_in(entry->info.kernels[i].op))
            return true;
    return false;
}

static size_t count_ops(void)
{
    size_t count = 0;
    while (kerf_ops[count])
        count++;
    return count;
}

bool kerf_entry_add_ops(const kerf_catalog *catalog, const kerf_entry *entry, kerf_error *error)
{
    int ends[2];
    if (!brings_ops(entry))
        return true;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return kerf_fail(error, "cannot start a worker: %s", strerror(errno));
    kerf_worker worker;
    kerf_request request = {.job = KERF_SERVE_OPS};
    kerf_entry_request(catalog, entry, "", &request);
    dup2(ends[1], KERF_OPS_DESCRIPTOR);
    const bool started = kerf_worker_start(&worker, catalog->lane, &request, error);
    close(KERF_OPS_DESCRIPTOR);
    close(ends[1]);
    kerf_request_free(&request);
    const size_t known = count_ops();
    const bool borrowed = started && kerf_borrow_ops(ends[0], error);
    if (count_ops() == known) {
        close(ends[0]);
        if (started)
            kerf_worker_end(&worker, &(kerf_error){""});
    }
    return borrowed;
}
