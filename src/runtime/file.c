#include "runtime/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *gpurun_file_read(const char *path, size_t limit, size_t *size)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || (size_t)status.st_size > limit) {
        errno = S_ISREG(status.st_mode) ? EFBIG : S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return NULL;
    }
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    char *contents = calloc(status.st_size + 1, 1);
    *size = contents ? fread(contents, 1, status.st_size, file) : 0;
    if (ferror(file)) {
        free(contents);
        contents = NULL;
    }
    fclose(file);
    return contents;
}

static void make_parent_directories(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

bool gpurun_file_replace(const char *path, const void *data, size_t size, const void *ending,
                         size_t ending_size)
{
    char *temporary = gpurun_format("%s.XXXXXX", path);
    if (temporary)
        make_parent_directories(temporary);
    int file = temporary ? mkostemp(temporary, O_CLOEXEC) : -1;
    bool done = file >= 0;
    if (done) {
        errno = ENOSPC; // for a short write
        done = write(file, data, size) == (ssize_t)size &&
               write(file, ending, ending_size) == (ssize_t)ending_size;
        done = close(file) == 0 && done && rename(temporary, path) == 0;
        if (!done)
            unlink(temporary);
    }
    free(temporary);
    return done;
}

char *gpurun_format(const char *format, ...)
{
    char *text;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    return length < 0 ? NULL : text;
}
