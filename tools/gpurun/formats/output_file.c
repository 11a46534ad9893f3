// The data goes to a draft in the destination's folder, which one rename puts in place. Where the
// file system allows, the draft has no name until it is complete, so a killed process leaves none.
#include "formats/output_file.h"

#include "failure.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, NEW_FILE_MODE = 0666 };

#define OPEN_FILES "/proc/self/fd"

static bool cannot_write(const output_file *file)
{
    return fail_input("cannot write %s: %s", file->name, strerror(errno));
}

// The path of `name`, taken from the folder that `path` lies in. `result` may be `path`.
static bool path_beside(char result[PATH_MAX], const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    size_t folder = slash && *name != '/' ? (size_t)(slash + 1 - path) : 0;
    if (folder + strlen(name) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memmove(result, path, folder);
    memcpy(result + folder, name, strlen(name) + 1);
    return true;
}

// Unlike realpath, this follows a link whose target does not exist yet.
static bool find_target(output_file *file)
{
    memcpy(file->target, file->name, sizeof file->target);
    for (int links = 0; links < MAX_LINKS; links++) {
        char next[PATH_MAX] = {0};
        if (readlink(file->target, next, sizeof next - 1) < 0)
            return true;
        if (!path_beside(file->target, file->target, next))
            return false;
    }
    errno = ELOOP;
    return false;
}

// The folder that a write to `path` lands in, and the file's name there; NULL if there is none.
static const char *locate(const char *path, output_file *file, struct stat *folder)
{
    char beside[PATH_MAX];
    snprintf(file->name, sizeof file->name, "%s", path);
    if (!find_target(file) || !path_beside(beside, file->target, ".") || stat(beside, folder) != 0)
        return NULL;
    const char *slash = strrchr(file->target, '/');
    return slash ? slash + 1 : file->target;
}

bool output_file_replaces(const char *path, const char *other)
{
    output_file files[2] = {0};
    struct stat folders[2];
    const char *name = locate(path, &files[0], &folders[0]);
    const char *other_name = locate(other, &files[1], &folders[1]);
    return name && other_name && strcmp(name, other_name) == 0 &&
           folders[0].st_dev == folders[1].st_dev && folders[0].st_ino == folders[1].st_ino &&
           !output_file_is_direct(path);
}

static int link_unnamed(int unnamed, const char *path)
{
    char source[64];
    snprintf(source, sizeof source, OPEN_FILES "/%d", unnamed);
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ? unnamed : -1;
}

// Gives a free name to the file `unnamed`, or to a new file if that is -1. Returns the descriptor.
static int name_draft(output_file *file, int unnamed)
{
    int descriptor = -1;
    unsigned attempt = 0;
    do {
        char name[64];
        snprintf(name, sizeof name, ".gpurun-%d-%u", (int)getpid(), attempt++);
        if (!path_beside(file->draft, file->target, name))
            break;
        descriptor = unnamed >= 0 ? link_unnamed(unnamed, file->draft)
                                  : open(file->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                         NEW_FILE_MODE);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        file->draft[0] = '\0';
    return descriptor;
}

static int open_draft(output_file *file)
{
    char folder[PATH_MAX];
    if (!find_target(file) || !path_beside(folder, file->target, "."))
        return -1;
    int descriptor = access(OPEN_FILES, F_OK) == 0
                         ? open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE)
                         : -1;
    return descriptor >= 0 ? descriptor : name_draft(file, -1);
}

static int open_destination(output_file *file)
{
    struct stat old;
    if (stat(file->name, &old) != 0)
        return errno == ENOENT ? open_draft(file) : -1;
    if (!S_ISREG(old.st_mode))
        return open(file->name, O_WRONLY | O_CLOEXEC);
    if (access(file->name, W_OK) != 0) // a rename would get round the file's write protection
        return -1;
    int descriptor = open_draft(file);
    if (descriptor >= 0)
        fchmod(descriptor, old.st_mode & ACCESSPERMS); // may fail where there are no permissions
    return descriptor;
}

bool output_file_is_direct(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

bool output_file_open(output_file *file, const char *path)
{
    *file = (output_file){0};
    if (!*path)
        return fail_input("the output file's name is empty");
    if (snprintf(file->name, sizeof file->name, "%s", path) >= (int)sizeof file->name)
        return fail_input("cannot write %s: %s", path, strerror(ENAMETOOLONG));
    int descriptor = open_destination(file);
    if (descriptor < 0)
        return cannot_write(file);
    file->stream = fdopen(descriptor, "wb");
    if (!file->stream)
        close(descriptor);
    return file->stream || cannot_write(file);
}

bool output_file_check(const output_file *file)
{
    return !ferror(file->stream) || cannot_write(file);
}

bool output_file_commit(output_file *file)
{
    fflush(file->stream);
    if (!output_file_check(file))
        return false;
    bool replaces = file->target[0] != '\0';
    if (replaces && !file->draft[0] && name_draft(file, fileno(file->stream)) < 0)
        return cannot_write(file);

    // A network file system may report a full disk only on closing.
    int closed = fclose(file->stream);
    file->stream = NULL;
    if (closed != 0 || (replaces && rename(file->draft, file->target) != 0))
        return cannot_write(file);
    file->draft[0] = '\0';
    return true;
}

void output_file_close(output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->draft[0])
        unlink(file->draft);
    *file = (output_file){0};
}
