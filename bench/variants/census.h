/* Counts the calls in which a kernel met a hard sum, so that a clean run can show that it had
 * some. The counters are in the file that KERF_VARIANT_CENSUS names, which outlives the workers. */
#ifndef KERF_BENCH_CENSUS_H
#define KERF_BENCH_CENSUS_H

#include "method.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ANY_CALL, LONG_SUM, CANCELLATION, SUBNORMAL, COUNTERS };
enum { CENSUS_SUMS = 16 };

static int64_t *counters;
static bool seen[COUNTERS];
static int64_t sums_in_call;

static bool open_census(void)
{
    const char *path = getenv("KERF_VARIANT_CENSUS");
    if (!path)
        return true;
    const int file = open(path, O_RDWR);
    if (file < 0)
        return false;
    counters = mmap(NULL, COUNTERS * sizeof *counters, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return counters != MAP_FAILED;
}

static void note_sum(const term *from, int64_t count, real sum)
{
    real magnitude = 0;
    bool fractional = false;
    for (int64_t i = 0; i < count; i++) {
        const real product = from[i].first * from[i].second;
        magnitude += fabs(product);
        fractional |= product != rint(product);
        seen[SUBNORMAL] |= product != 0 && fabs(product) < SMALLEST_NORMAL;
    }
    seen[LONG_SUM] |= count >= 1024;
    /* Small integers cancel without any rounding, which proves nothing about a bound. */
    seen[CANCELLATION] |= fractional && isfinite(magnitude) && fabs(sum) < magnitude / 1024;
}

static void note_call(void)
{
    sums_in_call = 0;
    seen[ANY_CALL] = true;
    for (int i = 0; i < COUNTERS; i++) {
        if (counters)
            counters[i] += seen[i];
        seen[i] = false;
    }
}

#endif
