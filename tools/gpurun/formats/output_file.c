// The data goes to a draft in the destination's folder, which one rename puts in place. Where the
// file system allows, the draft has no name until it is complete, so a killed process leaves none.
#include "formats/output_file.h"

#include "failure.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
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

// Gives a free, hidden name beside the target to the file `source`, or to a new file if that is
// NULL. Returns the new file's descriptor or 0; or -1, and then the name is empty.
static int name_beside(const output_file *file, const char *source, char path[PATH_MAX])
{
    static unsigned attempt;
    int result = -1;
    do {
        char name[64];
        snprintf(name, sizeof name, ".gpurun-%d-%u", (int)getpid(), attempt++);
        if (!path_beside(path, file->target, name))
            break;
        result = source ? linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW)
                        : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
    } while (result < 0 && errno == EEXIST);
    if (result < 0)
        path[0] = '\0';
    return result;
}

static int open_draft(output_file *file)
{
    char folder[PATH_MAX];
    if (!find_target(file) || !path_beside(folder, file->target, "."))
        return -1;
    int descriptor = access(OPEN_FILES, F_OK) == 0
                         ? open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE)
                         : -1;
    if (descriptor >= 0)
        return descriptor;
    interrupts_hold();
    descriptor = name_beside(file, NULL, file->draft);
    leftover_add(&file->unfinished, file->draft);
    interrupts_release();
    return descriptor;
}

static int open_destination(output_file *file)
{
    struct stat old;
    file->existed = stat(file->name, &old) == 0;
    if (!file->existed)
        return errno == ENOENT ? open_draft(file) : -1;
    if (!S_ISREG(old.st_mode))
        return open(file->name, O_WRONLY | O_CLOEXEC);
    if (access(file->name, W_OK) != 0) // a rename would get round the file's write protection
        return -1;
    int descriptor = open_draft(file);
    if (descriptor < 0)
        return -1;
    // Only root may keep the owner, and some file systems have neither owners nor permissions.
    if (fchown(descriptor, old.st_uid, old.st_gid) != 0)
        (void)!fchown(descriptor, (uid_t)-1, old.st_gid);
    fchmod(descriptor, old.st_mode & ACCESSPERMS);
    return descriptor;
}

// As after `--output=/dev/stdout >> log`, where a rename would drop what the log holds.
static bool is_appended_to(const char *path, int stream)
{
    struct stat named, opened;
    return stat(path, &named) == 0 && S_ISREG(named.st_mode) && named.st_size > 0 &&
           fstat(stream, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

void output_files_guard(void)
{
    // A draft must not get the number of a closed stderr, and with it the messages.
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_PATH); // which can be neither read nor written
    signal(SIGXFSZ, SIG_IGN);          // a file size limit then gives an error that names the file
    interrupts_catch();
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
    if (is_appended_to(path, STDOUT_FILENO) || is_appended_to(path, STDERR_FILENO))
        return fail_input("cannot write %s: stdout or stderr is being added to that file", path);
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

static bool close_draft(output_file *file)
{
    char unnamed[64];
    snprintf(unnamed, sizeof unnamed, OPEN_FILES "/%d", fileno(file->stream));
    if (file->target[0] && !file->draft[0] && name_beside(file, unnamed, file->draft) < 0)
        return cannot_write(file);
    // A network file system may report a full disk only on closing.
    int closed = fclose(file->stream);
    file->stream = NULL;
    return closed == 0 || cannot_write(file);
}

// A backup also keeps the rename from freeing the old file's blocks, which can take seconds.
static bool put_in_place(output_file *file)
{
    if (!file->target[0])
        return true;
    if (file->sibling)
        name_beside(file, file->target, file->backup); // fails where there are no hard links
    if (rename(file->draft, file->target) != 0)
        return cannot_write(file);
    file->draft[0] = '\0';
    return true;
}

static void take_back(output_file *file)
{
    if (file->backup[0])
        rename(file->backup, file->target);
    else if (!file->existed)
        unlink(file->target);
    file->backup[0] = '\0'; // if it is still there, it is the only copy
}

static void remove_hidden_files(output_file *file)
{
    if (file->draft[0])
        unlink(file->draft);
    if (file->backup[0])
        unlink(file->backup);
    file->draft[0] = file->backup[0] = '\0';
    leftover_forget(&file->unfinished);
}

static bool replace_all(output_file *first)
{
    for (output_file *file = first; file; file = file->sibling)
        if (!close_draft(file))
            return false;
    output_file *failed = first;
    while (failed && put_in_place(failed))
        failed = failed->sibling;
    for (output_file *file = first; failed && file != failed; file = file->sibling)
        take_back(file);
    return !failed;
}

bool output_file_commit(output_file *file)
{
    for (const output_file *each = file; each; each = each->sibling) {
        fflush(each->stream); // a FIFO may keep this waiting, so Ctrl-C must still work
        if (!output_file_check(each))
            return false;
    }
    interrupts_hold();
    bool done = replace_all(file);
    for (output_file *each = file; each; each = each->sibling)
        remove_hidden_files(each);
    interrupts_release();
    return done;
}

void output_file_close(output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    interrupts_hold();
    remove_hidden_files(file);
    interrupts_release();
    *file = (output_file){0};
}
