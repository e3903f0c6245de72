/* Writes a case as a program that needs no kerf. That is done in a process of its own, so nothing
 * here is freed. */
#ifndef KERF_REPRO_REPRO_H
#define KERF_REPRO_REPRO_H

#include "harness/call/call.h"
#include "harness/exec/loader.h"
#include "harness/memory/stage.h"
#include "kerf/repro.h"

/* What a frame's "//put NAME" lines stand for. */
typedef enum {
    KERF_PART_HEAD,
    KERF_PART_START,
    KERF_PART_CREATE,
    KERF_PART_RUN,
    KERF_PART_DESTROY,
    KERF_PART_FLAGS,
    KERF_PART_ENVIRONMENT,
    KERF_PART_SCRIPT,
    KERF_PART_END
} kerf_repro_part;

/* How a case fails, as far as trying it shows. */
typedef struct {
    kerf_verdict verdict;
    bool flaky;
    bool needs_guarded_malloc;
    bool reads_garbage; /* its result depends on what memory held before */
} kerf_failure;

struct kerf_repro {
    const kerf_request *request;
    const kerf_loaded *target;
    const kerf_runnable *kernel;
    const kerf_case *it;
    const kerf_failure *failure;
    kerf_repro_facts facts;
    kerf_error problem; /* the first mistake of the kernel's function */

    /* The step that is being written. Only the tensors' sampled elements have answers. */
    kerf_call call;
    kerf_geometry geometry;
    kerf_repro_tensor tensors[KERF_MAX_TENSORS];
    kerf_sample samples[KERF_MAX_TENSORS];

    kerf_text parts[KERF_PART_END];
    kerf_text before_build;   /* commands, each followed by " && " */
    kerf_text sanitizers;     /* that the libraries were built with, with commas */
    kerf_text coverage_stubs; /* for the hooks that they call, where no sanitizer has them */
    kerf_text features;       /* the conditions of the frame that hold, each between spaces */
};

/* repro.c. Sends the result of a case that has run, with the program as its report. */
void kerf_send_repro(const kerf_request *request, const kerf_loaded *target,
                     const kerf_runnable *kernel, const kerf_case *it, const kerf_failure *failure,
                     kerf_result *result);

/* tensors.c. Call the first once. The second sets the step that the facts name. */
void kerf_repro_keep_wrong_answers(kerf_repro *repro);
bool kerf_repro_stage(kerf_repro *repro, kerf_error *error);

/* program.c. The first takes the step's lines and tensors, and the second ends the program. */
void kerf_repro_add_step(kerf_repro *repro);
bool kerf_repro_write_program(kerf_repro *repro, kerf_text *program, kerf_error *error);

/* pieces.c */
const char *kerf_c_type(kerf_dtype dtype);
void kerf_c_scalar(kerf_dtype dtype, uint64_t bits, kerf_text *text); /* of that type */
void kerf_c_number(long double value, kerf_text *text);

/* build.c */
void kerf_repro_note_sanitizers(kerf_repro *repro, const char *library);
void kerf_repro_build_line(const kerf_repro *repro, kerf_text *text);

/* data.c. Adds the fields of one of the step's tensors. */
void kerf_repro_data(kerf_repro *repro, int tensor, kerf_text *data);

/* plugin.c. The `repro` function of a kernel that has none. */
void kerf_repro_through_plugin(const kerf_call *call, kerf_repro *repro);

/* frame.c. A frame is a file of C under lib/kerf/frames with more kinds of line: "//if A B" or
 * "//if !A" keeps what is up to its "//end" if any of the conditions holds, "//put NAME" stands for
 * a text, and "//use FILE" for another frame. */
typedef struct {
    const char *name;
    const kerf_text *text;
} kerf_insert;

void kerf_repro_feature(kerf_repro *repro, const char *name, bool holds);
bool kerf_repro_has(const kerf_repro *repro, const char *feature);
bool kerf_repro_frame(const kerf_repro *repro, const char *file, const kerf_insert *inserts,
                      kerf_text *text, kerf_error *error);

#endif
