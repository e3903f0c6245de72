/* What the parsers of expressions and of launches share. */
#ifndef KERF_TARGETS_GPU_PARSER_H
#define KERF_TARGETS_GPU_PARSER_H

#include "targets/support/gpu/kernel.h"

enum { GPU_WORD_SIZE = 64 };

typedef struct {
    gpu_kernel *kernel;
    const char *at;
} gpu_parser;

/* Each skips space first. `take` moves past the token if it is next; `expect` fails otherwise. */
bool gpu_take(gpu_parser *parser, const char *token);
bool gpu_expect(gpu_parser *parser, const char *token);
bool gpu_expect_end(gpu_parser *parser);
bool gpu_take_word(gpu_parser *parser, char word[GPU_WORD_SIZE]);

bool gpu_take_expression(gpu_parser *parser, gpu_expression *expression);

/* -1 if there is none of that name. */
int gpu_param_named(const gpu_kernel *kernel, const char *name);
int gpu_buffer_named(const gpu_kernel *kernel, const char *name);

#endif
