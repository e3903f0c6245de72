/* A size as a signature writes it, such as "(n + 1) / 2", and the reader of a signature's words. */
#ifndef KERF_CASE_SIZE_EXPRESSION_H
#define KERF_CASE_SIZE_EXPRESSION_H

#include "harness/case/case.h"

enum { KERF_MOST_STEPS = 32 };

/* Steps on a stack. */
typedef struct {
    int32_t count;
    struct kerf_size_step {
        enum kerf_size_action {
            KERF_PUSH_NUMBER,
            KERF_PUSH_PARAMETER,
            KERF_ADD = '+',
            KERF_SUBTRACT = '-',
            KERF_MULTIPLY = '*',
            KERF_DIVIDE = '/'
        } what;
        int32_t value;
    } steps[KERF_MOST_STEPS];
} kerf_size_expression;

/* -1 if it has no value, which makes the case invalid. */
int64_t kerf_evaluate_size(const kerf_size_expression *size, const kerf_args *args);

typedef struct {
    const char *at;
    kerf_param *params; /* room for KERF_MAX_PARAMS, and a zeroed end */
    uint32_t *named;    /* gains each parameter that is read */
    int depth;          /* of parentheses */
    kerf_error *error;
} kerf_signature_reader;

/* Skips spaces, and then the word if it is next. */
bool kerf_take_word(kerf_signature_reader *r, const char *word);

/* Fails, with `what` as that which should have come. */
bool kerf_expected_word(const kerf_signature_reader *r, const char *what);

/* NULL if none starts here. It is never freed. */
const char *kerf_read_name(kerf_signature_reader *r);

/* The parameter of that name. One that is new becomes a size. -1 if there are too many. */
int kerf_declare_param(kerf_signature_reader *r, const char *name);

bool kerf_read_size(kerf_signature_reader *r, kerf_size_expression *size);

#endif
