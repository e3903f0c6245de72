#include "base/files.h"

#include "base/random.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_with_errno(const char *path, kerf_error *error)
{
    return kerf_fail(error, "%s: %s", path, strerror(errno));
}

bool kerf_read_file(const char *path, size_t limit, kerf_text *contents, kerf_error *error)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail_with_errno(path, error);
    kerf_text_clear(contents);
    char block[8192];
    ssize_t got;
    do {
        got = read(file, block, sizeof block);
        kerf_text_add(contents, block, got > 0 ? (size_t)got : 0);
    } while (contents->size <= limit && (got > 0 || (got < 0 && errno == EINTR)));
    const bool read_well = got >= 0 || fail_with_errno(path, error);
    close(file);
    if (read_well && contents->size > limit)
        return kerf_fail(error, "%s: larger than the limit of %zu bytes", path, limit);
    return read_well;
}

static bool from_utf16(kerf_text *contents)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    size_t left = contents->size;
    size_t room = 2 * left;
    char *converted = kerf_new(room, 1);
    char *from = contents->data;
    char *to = converted;
    const bool whole = iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    kerf_text_clear(contents);
    kerf_text_add(contents, converted, (size_t)(to - converted));
    free(converted);
    return whole;
}

bool kerf_normalize_text(kerf_text *contents, kerf_error *error)
{
    const char *start = kerf_text_string(contents);
    const bool is_utf16 = strncmp(start, "\xff\xfe", 2) == 0 || strncmp(start, "\xfe\xff", 2) == 0;
    if ((is_utf16 && !from_utf16(contents)) || strlen(kerf_text_string(contents)) != contents->size)
        return kerf_fail(error, "not a text file; save it as UTF-8");
    if (strncmp(kerf_text_string(contents), "\xef\xbb\xbf", 3) == 0) {
        contents->size -= 3;
        memmove(contents->data, contents->data + 3, contents->size + 1);
    }
    return true;
}

bool kerf_write_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t put = write(descriptor, (const char *)bytes + done, size - done);
        if (put < 0 && errno != EINTR)
            return false;
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

bool kerf_read_all(int descriptor, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got = read(descriptor, (char *)bytes + done, size - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool kerf_write_file(const char *path, const void *bytes, size_t size, kerf_error *error)
{
    const char *slash = strrchr(path, '/');
    const int folder = slash ? (int)(slash + 1 - path) : 0;
    char *partial = kerf_format_string("%.*s.partial-%d", folder, path, (int)getpid());
    const int file = open(partial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool written = file >= 0 && kerf_write_all(file, bytes, size);
    written = file >= 0 && close(file) == 0 && written && rename(partial, path) == 0;
    if (!written) {
        fail_with_errno(path, error);
        unlink(partial);
    }
    free(partial);
    return written;
}

int kerf_open_capture(size_t limit)
{
    const int file = memfd_create("kerf-output", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (ftruncate(file, (off_t)limit) == 0)
        fcntl(file, F_ADD_SEALS, F_SEAL_GROW);
    return file;
}

void kerf_close_capture(int descriptor, kerf_text *output)
{
    const off_t written = lseek(descriptor, 0, SEEK_CUR);
    char *bytes = kerf_new(written > 0 ? (size_t)written : 0, 1);
    const ssize_t size = written > 0 ? pread(descriptor, bytes, (size_t)written, 0) : 0;
    for (ssize_t i = 0; i < size; i++)
        if (!isprint((unsigned char)bytes[i]) && bytes[i] != '\n' && bytes[i] != '\t')
            bytes[i] = '?';
    kerf_text_add(output, bytes, size > 0 ? (size_t)size : 0);
    free(bytes);
    close(descriptor);
}

int64_t kerf_modified_time(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    return (int64_t)((uint64_t)status.st_mtim.tv_sec * 1000000000 +
                     (uint64_t)status.st_mtim.tv_nsec);
}

uint64_t kerf_hash_file(uint64_t hash, const char *path)
{
    static char block[1 << 16];
    struct stat status;
    FILE *file = path[0] == '/' && stat(path, &status) == 0 && S_ISREG(status.st_mode)
                     ? fopen(path, "rbe")
                     : NULL;
    for (size_t size; file && (size = fread(block, 1, sizeof block, file)) > 0;)
        hash = kerf_hash_bytes(hash, block, size);
    if (file)
        fclose(file);
    return hash;
}

const char *kerf_path_from_here(const char *path)
{
    char *here = getcwd(NULL, 0);
    const size_t size = here ? strlen(here) : 0;
    const bool inside = here && strncmp(path, here, size) == 0 && path[size] == '/';
    free(here);
    return inside ? path + size + 1 : path;
}

bool kerf_make_folder(const char *path, kerf_error *error)
{
    char *prefix = kerf_strdup(path);
    bool made = true;
    for (size_t end = 1; made && path[end - 1]; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        prefix[end] = '\0';
        struct stat status;
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            made = fail_with_errno(prefix, error);
        else if (stat(prefix, &status) != 0 || !S_ISDIR(status.st_mode))
            made = kerf_fail(error, "%s: not a folder", prefix);
        prefix[end] = path[end];
    }
    free(prefix);
    return made;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void kerf_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **kerf_list_folder(const char *path, const char *suffix)
{
    char **names = NULL;
    size_t count = 0;
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const size_t size = strlen(entry->d_name);
        if (entry->d_name[0] != '.' && size >= strlen(suffix) &&
            kerf_same(entry->d_name + size - strlen(suffix), suffix))
            *KERF_APPEND(names, count) = kerf_strdup(entry->d_name);
    }
    if (folder)
        closedir(folder);
    names = kerf_grow(names, count, sizeof *names);
    qsort(names, count, sizeof *names, by_name);
    return names;
}

void kerf_free_names(char **names)
{
    for (char **name = names; *name; name++)
        free(*name);
    free(names);
}

char *kerf_file_name(const char *name)
{
    char *safe = kerf_strdup(*name ? name : "_");
    for (char *at = safe; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '-' && (*at != '.' || at == safe))
            *at = '_';
    return safe;
}

char *kerf_program_folder(void)
{
    char *path = realpath("/proc/self/exe", NULL);
    char *slash = path ? strrchr(path, '/') : NULL;
    if (!slash) {
        free(path);
        return kerf_strdup(".");
    }
    *slash = '\0';
    return path;
}
