/* What was not reached, as a list and for lcov. */
#include "reports/coverage.h"

#include "base/files.h"
#include "reports/expand.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t";

static const char *line_of(const kerf_covered_file *file, const kerf_place *place)
{
    return place->line >= 1 && (size_t)place->line <= file->line_count
               ? file->lines[place->line - 1]
               : "";
}

static kerf_miss miss_at(const kerf_covered_file *file, const kerf_place *place, const char *what)
{
    const char *line = line_of(file, place);
    size_t end = place->end > 0 ? strnlen(line, (size_t)place->end - 1) : strlen(line);
    size_t start = place->column > 0 ? strnlen(line, (size_t)place->column - 1) : 0;
    start += strspn(line + start, blanks);
    while (end > start && strchr(" \t\\", line[end - 1]))
        end--;
    return (kerf_miss){place, what, line + start, end > start ? (int)(end - start) : 0};
}

/* LLVM counts the braces, comments and directives within a region as its lines, and so too the
 * definition of each macro that is used there. */
static bool is_no_statement(const kerf_miss *miss)
{
    const size_t size = (size_t)miss->code_size;
    const char *comment_end = strncmp(miss->code, "/*", 2) == 0 ? strstr(miss->code, "*/") : NULL;
    return strspn(miss->code, "{}(); \t") >= size || miss->code[0] == '#' ||
           strncmp(miss->code, "//", 2) == 0 ||
           (comment_end && comment_end + 2 == miss->code + size);
}

/* A switch without a default has a branch at its value, which is true if no case takes that. */
static bool is_switch_value(const char *line, const char *value)
{
    static const char keyword[] = "switch";
    while (value > line && strchr("( \t", value[-1]))
        value--;
    const size_t size = sizeof keyword - 1;
    return (size_t)(value - line) >= size && strncmp(value - size, keyword, size) == 0;
}

static bool is_condition(const kerf_covered_file *file, size_t index)
{
    return file->places[index].kind == KERF_PLACE_TRUE && index + 1 < file->place_count;
}

kerf_miss *kerf_misses_of(const kerf_covered_file *file, size_t *count)
{
    kerf_miss *misses = NULL;
    const kerf_place *told = NULL; /* the last line or region that was not reached */
    *count = 0;
    for (size_t i = 0; i < file->place_count; i++) {
        const kerf_place *place = &file->places[i];
        if (told && told->line == place->line && (told->end == 0 || place->column < told->end))
            continue;
        kerf_miss miss = miss_at(file, place, "not reached");
        if (is_condition(file, i) && place[0].reached != place[1].reached) {
            if (is_switch_value(line_of(file, place), miss.code))
                miss.what = place->reached ? "never has a case" : "always has a case";
            else
                miss.what = place->reached ? "never false" : "never true";
        } else if (place->kind <= KERF_PLACE_REGION && !place->reached) {
            told = place;
        } else {
            continue;
        }
        if (file->line_count == 0 || !is_no_statement(&miss))
            *KERF_APPEND(misses, *count) = miss;
    }
    return misses;
}

void kerf_coverage_text(const kerf_coverage *coverage, kerf_text *out)
{
    for (size_t f = 0; f < coverage->file_count; f++) {
        const char *name = kerf_path_from_here(coverage->files[f].path);
        size_t count;
        kerf_miss *misses = kerf_misses_of(&coverage->files[f], &count);
        for (size_t i = 0; i < count; i++) {
            kerf_as_line(out, name);
            kerf_text_printf(out, ":%" PRId64 ": %s%s%.*s\n", misses[i].place->line, misses[i].what,
                             misses[i].code_size ? ": " : "", misses[i].code_size, misses[i].code);
        }
        free(misses);
    }
    kerf_coverage_sentence(coverage, out);
    kerf_text_printf(out, "%s", coverage->file_count ? "\n" : "");
}

static void add_branches(const kerf_covered_file *file, kerf_text *out)
{
    int64_t line = 0;
    int64_t block = 0;
    for (size_t i = 0; i < file->place_count; i++) {
        const kerf_place *ways = &file->places[i];
        if (!is_condition(file, i))
            continue;
        block = ways->line == line ? block + 1 : 0;
        line = ways->line;
        const char untaken = ways[0].reached || ways[1].reached ? '0' : '-';
        for (int way = 0; way < 2; way++)
            kerf_text_printf(out, "BRDA:%" PRId64 ",%" PRId64 ",%d,%c\n", line, block, way,
                             ways[way].reached ? '1' : untaken);
    }
}

void kerf_coverage_lcov(const kerf_coverage *coverage, kerf_text *out)
{
    for (size_t f = 0; f < coverage->file_count; f++) {
        const kerf_covered_file *file = &coverage->files[f];
        kerf_text_printf(out, "TN:\nSF:");
        kerf_as_line(out, file->path);
        kerf_text_printf(out, "\n");
        add_branches(file, out);
        kerf_text_printf(out, "BRF:%" PRId64 "\nBRH:%" PRId64 "\n", file->of_branches.all,
                         file->of_branches.reached);
        for (size_t i = 0; i < file->place_count; i++)
            if (file->places[i].kind == KERF_PLACE_LINE)
                kerf_text_printf(out, "DA:%" PRId64 ",%d\n", file->places[i].line,
                                 file->places[i].reached);
        kerf_text_printf(out, "LF:%" PRId64 "\nLH:%" PRId64 "\nend_of_record\n", file->of_lines.all,
                         file->of_lines.reached);
    }
}
