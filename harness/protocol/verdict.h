/* What came of running one case. Plain data. */
#ifndef KERF_PROTOCOL_VERDICT_H
#define KERF_PROTOCOL_VERDICT_H

#include "base/text.h"
#include "harness/case/case.h"
#include "kerf/target.h"

typedef enum {
    KERF_PASSED,
    KERF_REJECTED, /* the kernel declined it, so nothing was judged */
    KERF_FAILED,
    KERF_STRAY_DEATH, /* the process died outside the kernel */
    KERF_MISUSE       /* the adapter asked for something that the op lacks */
} kerf_outcome;

typedef enum { KERF_NO_SIDE, KERF_BEFORE, KERF_AFTER, KERF_GAP, KERF_INSIDE } kerf_side;

/* An access, in terms of the buffer that it missed. */
typedef struct {
    const char *name;
    kerf_side side;
    int64_t distance; /* bytes by which it reaches outside, or its offset within */
} kerf_location;

extern const char *const kerf_kind_names[];
extern const char *const kerf_side_names[];

/* What two failures must share to be the same fault. */
typedef struct {
    kerf_kind kind;
    kerf_side side;
    char subject[KERF_NAME_SIZE]; /* the tensor, signal or sanitizer check */
    /* For a crash, which no tensor tells from another: the library that it was in, numbered within
     * one worker. 0 for code that was made or loaded during a call. */
    int library;
} kerf_signature;

enum { KERF_MAP_ROWS = 12, KERF_MAP_COLUMNS = 64 };

typedef struct {
    kerf_outcome outcome;
    int64_t elements; /* of all tensors */
    int64_t longest;  /* of their axes */
    bool trivial;     /* a spoiled answer might have passed too */
    bool postponed;   /* it was rejected only for now */
    double worst;     /* the largest error of a right element, as a share of what it may have */
    double long_sum_error; /* as in long_sums.h */

    kerf_signature signature;
    uintptr_t site;   /* within the faulting instruction, if known; comparable within one worker */
    int64_t distance; /* as in kerf_location */
    bool at_least;    /* a guard page stopped the access, which may reach further */
    bool prevented;   /* an interpreter refused the access, so the process is sound */
    bool needs_dirty_halves; /* of 32-bit arguments */

    int64_t wrong, judged; /* output elements */
    int64_t far_wrong;     /* those that no change in rounding could have made wrong */
    double error;          /* the largest among the wrong ones, or for a leak the blocks per call */
    double relative;       /* likewise, as a share of the terms behind the element; at most 1 */
    int64_t position;      /* of the first that is wrong, in row-major order */
    char element[128];     /* the first that is wrong, as in "c[1,2]" */
    char expected[48], got[48], bound[48], ulps[24];
    char accepted[96]; /* all that would have been right, if that is more than `expected` */
    /* Where the wrong elements of that output lie: its last axis across, and the others down. */
    struct kerf_error_map {
        int64_t rows, columns;
        uint64_t cells[KERF_MAP_ROWS]; /* one bit for each of up to KERF_MAP_COLUMNS */
    } map;
    char note[256];
} kerf_verdict;

/* Starts a failing verdict. */
void kerf_verdict_fail(kerf_verdict *verdict, kerf_kind kind, const char *subject);
void kerf_verdict_fail_at(kerf_verdict *verdict, kerf_kind kind, const kerf_location *location);

/* Makes a failure one of the kind that its circumstances show, and keeps the symptom as the note.
 */
void kerf_verdict_recast(kerf_verdict *verdict, kerf_kind kind);

bool kerf_same_signature(const kerf_signature *a, const kerf_signature *b);

/* Only values are wrong. The process that gave any other failure is not used again. */
bool kerf_is_value_kind(kerf_kind kind);
bool kerf_is_bounds_kind(kerf_kind kind);

/* The subject of a leak for which the call was stopped. */
#define KERF_RUNAWAY_MEMORY "takes memory without end"

/* A hang or such a leak, each failure of which takes long. */
bool kerf_is_endless(const kerf_signature *signature);

/* Adds one line on a failure: "reads 8 bytes past the end of c". */
void kerf_verdict_summary(const kerf_verdict *verdict, kerf_text *text);

/* Adds lines that show which elements are wrong, if there is more than one element. */
void kerf_verdict_map(const kerf_verdict *verdict, kerf_text *text);

#endif
