/* What a worker measured of one kernel's accuracy. Plain data. */
#ifndef KERF_PROTOCOL_ACCURACY_H
#define KERF_PROTOCOL_ACCURACY_H

#include "harness/protocol/protocol.h"

/* The inputs, in the order of their values, are cut into at most this many equal bins. */
enum { KERF_ERROR_BINS = 1024 };

/* An error is in ULPs of a floating result, and otherwise a plain difference. It is infinite for a
 * wrong result that is no finite number, or should be none. */
typedef struct {
    int64_t wrong;  /* results outside the contract */
    double error;   /* the largest among those, or if there are none among all */
    uint64_t input; /* that has it */
} kerf_error_bin;

typedef struct {
    char kernel[KERF_NAME_SIZE];
    char params[KERF_LINE_SIZE]; /* those that are not sizes, as they were held */
    kerf_dtype dtype;            /* of the input */
    bool exhaustive, in_ulps;
    int64_t inputs, tried;    /* of all workers, and by this one */
    int64_t faults, declined; /* calls that ended with no result to judge */
    double worst;
    uint64_t input;
    char got[KERF_NAME_SIZE], expected[KERF_NAME_SIZE];
    kerf_error_bin bins[KERF_ERROR_BINS];
} kerf_accuracy;

void kerf_wire_accuracy(kerf_wire *wire, kerf_accuracy *accuracy);

#endif
