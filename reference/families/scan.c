#include "reference/families/scan.h"

void kerf_scan_prefix(const kerf_reference *reference, kerf_scan scan, const kerf_line *line,
                      int64_t count, void *state)
{
    int64_t done = count / KERF_SCAN_STRETCH * KERF_SCAN_STRETCH;
    while (done > 0 && !kerf_recall(reference, kerf_line_at(line, done - 1), state, scan.size))
        done -= KERF_SCAN_STRETCH;
    while (done < count) {
        scan.step(reference, kerf_line_at(line, done++), state);
        if (done % KERF_SCAN_STRETCH == 0)
            kerf_keep(reference, kerf_line_at(line, done - 1), state, scan.size);
    }
}

void kerf_scan_to(const kerf_reference *reference, kerf_scan scan, const int64_t *index,
                  void *state)
{
    const kerf_line line = kerf_axis_line(reference, 0, index);
    kerf_scan_prefix(reference, scan, &line, index[kerf_line_axis(&reference->args)] + 1, state);
}

int64_t kerf_scan_shape(const kerf_args *args, kerf_shape *shapes)
{
    kerf_same_shape(args, shapes);
    return KERF_SCAN_STRETCH / 2;
}
