/* Whole files and folders. Errors name the path. */
#ifndef KERF_BASE_FILES_H
#define KERF_BASE_FILES_H

#include "base/text.h"

/* Replaces `contents`. A file of more than `limit` bytes is refused. */
bool kerf_read_file(const char *path, size_t limit, kerf_text *contents, kerf_error *error);

/* Turns a text file that starts with a byte-order mark into plain UTF-8. */
bool kerf_normalize_text(kerf_text *contents, kerf_error *error);

/* A reader sees the old file or the whole new one. */
bool kerf_write_file(const char *path, const void *bytes, size_t size, kerf_error *error);

bool kerf_write_all(int descriptor, const void *bytes, size_t size);
bool kerf_read_all(int descriptor, void *bytes, size_t size);

/* A file in memory for another process's output. Writes past `limit` bytes fail. Closing it adds
 * what was written, with unprintable bytes as '?'. */
int kerf_open_capture(size_t limit);
void kerf_close_capture(int descriptor, kerf_text *output);

/* In nanoseconds since 1970, or 0 if there is no such file. */
int64_t kerf_modified_time(const char *path);

/* Goes on from `hash` with the contents. Any path that is not absolute, or no regular file, leaves
 * it as it is. */
uint64_t kerf_hash_file(uint64_t hash, const char *path);

/* The end of an absolute path, without the current folder if it lies in that. */
const char *kerf_path_from_here(const char *path);

/* With any missing parents. */
bool kerf_make_folder(const char *path, kerf_error *error);
void kerf_remove_tree(const char *path);

/* The names in a folder that end with `suffix`, sorted, without hidden ones. The list ends with
 * NULL, and is empty if the folder cannot be read. */
char **kerf_list_folder(const char *path, const char *suffix);
void kerf_free_names(char **names);

/* `name` as a single, harmless path component. The caller frees it. */
char *kerf_file_name(const char *name);

/* The folder of the running program. The caller frees it. */
char *kerf_program_folder(void);

#endif
