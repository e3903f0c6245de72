/* Storage in the accumulator's own type. */
#ifndef KERF_BENCH_NATIVE_H
#define KERF_BENCH_NATIVE_H

typedef real stored;

static real widen(stored value)
{
    return value;
}

static stored narrow(real value)
{
    return value;
}

#endif
