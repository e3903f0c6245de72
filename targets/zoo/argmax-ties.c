/* An argmax that keeps a best index in each lane. Of lanes that tie it takes the first lane, not
 * the first index. */
#include "targets/zoo/zoo.h"

enum { LANES = 4 };

static int64_t first_largest(const int16_t *row, int64_t length)
{
    int64_t best[LANES] = {0};
    for (int64_t i = 0; i < length; i++)
        if (row[i] > row[best[i % LANES]])
            best[i % LANES] = i;
    int64_t winner = best[0];
    for (int lane = 1; lane < LANES; lane++) {
        const bool earlier_tie = row[best[lane]] == row[winner] && best[lane] < winner;
        if (row[best[lane]] > row[winner] || (FIXED && earlier_tie))
            winner = best[lane];
    }
    return winner;
}

static kerf_status run(const kerf_call *call)
{
    const int16_t *in = kerf_data(call, "input");
    int64_t *out = kerf_data(call, "output");
    const int64_t length = last_size(call, "input");
    for (int64_t row = 0, rows = count_of(call, "output"); row < rows; row++)
        out[row] = first_largest(in + row * length, length);
    return KERF_OK;
}

ZOO_KERNEL("argmax_i16", "argmax", KERF_I16, .takes = "ties=first", .contract = {.narrow = true},
           .run = run);
