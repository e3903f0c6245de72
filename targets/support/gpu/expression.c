/* Parses integer expressions, with C's operators and precedence. */
#include "targets/support/gpu/parser.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gpu_parser *parser;
    gpu_step steps[GPU_MAX_STEPS];
    int count, depth;
} builder;

static void skip_space(gpu_parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
}

bool gpu_take(gpu_parser *parser, const char *token)
{
    skip_space(parser);
    const bool next = strncmp(parser->at, token, strlen(token)) == 0;
    parser->at += next ? strlen(token) : 0;
    return next;
}

static bool expected(const gpu_parser *parser, const char *quote, const char *what)
{
    if (!*parser->at)
        return gpu_fail("expected %s%s%s at the end", quote, what, quote);
    return gpu_fail("expected %s%s%s at '%.*s'", quote, what, quote,
                    (int)kerf_min((int64_t)strcspn(parser->at, "\r\n"), 20), parser->at);
}

bool gpu_expect(gpu_parser *parser, const char *token)
{
    return gpu_take(parser, token) || expected(parser, "'", token);
}

bool gpu_expect_end(gpu_parser *parser)
{
    skip_space(parser);
    return !*parser->at || expected(parser, "", "nothing more");
}

bool gpu_take_word(gpu_parser *parser, char word[GPU_WORD_SIZE])
{
    skip_space(parser);
    int size = 0;
    while (size < GPU_WORD_SIZE - 1 &&
           (isalnum((unsigned char)parser->at[size]) || parser->at[size] == '_'))
        size++;
    snprintf(word, GPU_WORD_SIZE, "%.*s", size, parser->at);
    parser->at += size;
    return size > 0;
}

int gpu_param_named(const gpu_kernel *kernel, const char *name)
{
    for (int i = 0; kernel->op->params[i].name; i++)
        if (strcmp(kernel->op->params[i].name, name) == 0)
            return i;
    return -1;
}

int gpu_buffer_named(const gpu_kernel *kernel, const char *name)
{
    for (int i = 0; i < kernel->buffer_count; i++)
        if (strcmp(kernel->operands[i].name, name) == 0)
            return i;
    return -1;
}

static bool too_long(void)
{
    return gpu_fail("an expression may have at most %d terms and operators", GPU_MAX_STEPS);
}

static bool emit(builder *b, gpu_code code, int64_t operand)
{
    if (b->count == GPU_MAX_STEPS)
        return too_long();
    b->steps[b->count++] = (gpu_step){code, operand};
    return true;
}

static bool unknown_name(const gpu_kernel *kernel, const char *name)
{
    gpu_fail("unknown name '%s'; %s has", name, kernel->op->name);
    for (int i = 0; kernel->op->params[i].name; i++)
        gpu_fail("%s %s", gpu_problem(), kernel->op->params[i].name);
    for (int i = 0; i < kernel->buffer_count; i++)
        gpu_fail("%s %s", gpu_problem(), kernel->operands[i].name);
    return false;
}

/* NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and take_operand limits the depth */
static bool take_choice(builder *b);

static bool take_axis(builder *b, gpu_code code, int index)
{
    return gpu_expect(b->parser, "[") && take_choice(b) && gpu_expect(b->parser, "]") &&
           emit(b, code, index);
}

static bool take_field(builder *b, int buffer)
{
    static const char *const fields[] = {[GPU_OFFSET] = "offset",
                                         [GPU_RANK] = "rank",
                                         [GPU_ELEMENTS] = "elements",
                                         [GPU_SHAPE_AT] = "shape",
                                         [GPU_STRIDE_AT] = "strides"};
    struct gpu_operand *operand = &b->parser->kernel->operands[buffer];
    char word[GPU_WORD_SIZE] = "";
    if (buffer >= b->parser->kernel->tensor_count)
        return gpu_fail("%s is a scratch buffer, and can only be a whole argument", operand->name);
    if (gpu_take(b->parser, "."))
        gpu_take_word(b->parser, word);
    for (gpu_code code = GPU_OFFSET; code <= GPU_STRIDE_AT; code++) {
        if (!fields[code] || strcmp(fields[code], word) != 0)
            continue;
        operand->takes_offset |= code == GPU_OFFSET;
        return code < GPU_SHAPE_AT ? emit(b, code, buffer) : take_axis(b, code, buffer);
    }
    return gpu_fail("after %s, write .offset, .rank, .elements, .shape[AXIS] or .strides[AXIS]",
                    operand->name);
}

static bool take_named(builder *b, const char *word)
{
    static const char *const functions[] = {"min", "max", "div_up"};
    gpu_parser *parser = b->parser;
    const gpu_kernel *kernel = parser->kernel;
    for (unsigned i = 0; i < KERF_COUNT_OF(functions); i++)
        if (strcmp(word, functions[i]) == 0 && gpu_take(parser, "("))
            return take_choice(b) && gpu_expect(parser, ",") && take_choice(b) &&
                   gpu_expect(parser, ")") && emit(b, GPU_MIN + i, 0);
    if (strcmp(word, "group") == 0 && kernel->group > 0)
        return emit(b, GPU_NUMBER, kernel->group);
    const int buffer = gpu_buffer_named(kernel, word);
    const int param = gpu_param_named(kernel, word);
    if (param < 0)
        return buffer < 0 ? unknown_name(kernel, word) : take_field(b, buffer);
    if (kernel->op->params[param].kind == KERF_SCALAR)
        return gpu_fail("%s is no integer, and can only be a whole argument", word);
    return kernel->op->params[param].axes ? take_axis(b, GPU_PARAM_AT, param)
                                          : emit(b, GPU_PARAM, param);
}

static bool take_number(builder *b, const char *word)
{
    char *end;
    errno = 0;
    const int64_t number = strtoll(word, &end, 10);
    if (*end || errno)
        return gpu_fail("'%s' is not a decimal integer of 64 bits", word);
    return emit(b, GPU_NUMBER, number);
}

static bool take_operand(builder *b)
{
    char word[GPU_WORD_SIZE];
    if (++b->depth > GPU_MAX_STEPS)
        return too_long();
    if (gpu_take(b->parser, "-"))
        return emit(b, GPU_NUMBER, 0) && take_operand(b) && emit(b, GPU_SUBTRACT, 0);
    if (gpu_take(b->parser, "("))
        return take_choice(b) && gpu_expect(b->parser, ")");
    if (!gpu_take_word(b->parser, word))
        return expected(b->parser, "", "a number or a name");
    return isdigit((unsigned char)word[0]) ? take_number(b, word) : take_named(b, word);
}

/* Takes operators that bind at least as tightly as `least`. */
static bool take_binary(builder *b, int least)
{
    static const struct {
        const char *token;
        int level;
    } operators[] = {{"||", 0}, {"&&", 1}, {"==", 2}, {"!=", 2}, {"<=", 3}, {">=", 3}, {"<", 3},
                     {">", 3},  {"+", 4},  {"-", 4},  {"*", 5},  {"/", 5},  {"%", 5}};
    _Static_assert(GPU_OR + KERF_COUNT_OF(operators) == GPU_MIN, "in the order of the codes");
    if (!take_operand(b))
        return false;
    for (;;) {
        gpu_parser ahead = *b->parser;
        unsigned i = 0;
        if (gpu_take(&ahead, ">>>"))
            return true;
        while (i < KERF_COUNT_OF(operators) && !gpu_take(&ahead, operators[i].token))
            i++;
        if (i == KERF_COUNT_OF(operators) || operators[i].level < least)
            return true;
        *b->parser = ahead;
        if (!take_binary(b, operators[i].level + 1) || !emit(b, GPU_OR + i, 0))
            return false;
    }
}

static bool take_choice(builder *b)
{
    if (!take_binary(b, 0))
        return false;
    return !gpu_take(b->parser, "?") || (take_choice(b) && gpu_expect(b->parser, ":") &&
                                         take_choice(b) && emit(b, GPU_CHOOSE, 0));
}
/* NOLINTEND(misc-no-recursion) */

bool gpu_take_expression(gpu_parser *parser, gpu_expression *expression)
{
    builder b = {parser};
    if (!take_choice(&b))
        return false;
    const size_t size = (size_t)b.count * sizeof *b.steps;
    *expression = (gpu_expression){memcpy(gpu_new(size), b.steps, size), b.count};
    return true;
}

bool gpu_parse_expression(gpu_kernel *kernel, const char *text, gpu_expression *expression)
{
    gpu_parser parser = {kernel, text};
    return gpu_take_expression(&parser, expression) && gpu_expect_end(&parser);
}
