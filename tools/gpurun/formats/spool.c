#include "formats/spool.h"

#include "failure.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 1 << 16 };

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

static bool open_file(spool *self)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/gpurun-XXXXXX", temporary_folder());
    self->file = mkostemp(path, O_CLOEXEC);
    self->has_file = self->file >= 0;
    return self->has_file && unlink(path) == 0;
}

// Claims the disk blocks now: a store to a mapped hole on a full disk would raise SIGBUS.
static bool grow_file(spool *self, size_t capacity)
{
    off_t claimed = self->has_file ? (off_t)self->capacity : 0;
    int error = self->has_file || open_file(self)
                    ? posix_fallocate(self->file, claimed, (off_t)capacity - claimed)
                    : errno;
    return error == 0 ||
           fail_input("%s: cannot keep a temporary copy of %zu MiB in %s: %s; set TMPDIR to a "
                      "folder with room",
                      self->name, capacity >> 20, temporary_folder(), strerror(error));
}

static void *map_afresh(const spool *self, size_t capacity)
{
    void *bytes = mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                       self->has_file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS,
                       self->has_file ? self->file : -1, 0);
    if (bytes != MAP_FAILED && self->bytes) {
        memcpy(bytes, self->bytes, self->size);
        munmap(self->bytes, self->capacity);
    }
    return bytes;
}

bool spool_reserve(spool *self, size_t extra)
{
    if (self->bytes && extra <= self->capacity - self->size)
        return true;

    // Growing in proportion keeps appending linear; an eighth wastes little disk.
    size_t capacity = self->size + extra + self->size / 8 + CHUNK;
    bool had_file = self->has_file;
    if (capacity > SPOOL_MEMORY_LIMIT && !grow_file(self, capacity))
        return false;
    void *bytes = self->bytes && had_file == self->has_file
                      ? mremap(self->bytes, self->capacity, capacity, MREMAP_MAYMOVE)
                      : map_afresh(self, capacity);
    if (bytes == MAP_FAILED)
        return fail_input("%s: cannot map %zu bytes: %s", self->name, capacity, strerror(errno));
    self->bytes = bytes;
    self->capacity = capacity;
    return true;
}

bool spool_append(spool *self, const void *bytes, size_t size)
{
    if (!spool_reserve(self, size))
        return false;
    memcpy(self->bytes + self->size, bytes, size);
    self->size += size;
    return true;
}

// False for what has to be read instead: a pipe, an empty file, a partly consumed stdin.
static bool map_file(spool *self, int file)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || lseek(file, 0, SEEK_CUR) != 0)
        return false;
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return false;
    self->bytes = bytes;
    self->size = self->capacity = (size_t)status.st_size;
    return true;
}

static bool read_file(spool *self, int file)
{
    while (spool_reserve(self, CHUNK)) {
        ssize_t length = read(file, self->bytes + self->size, CHUNK);
        if (length == 0)
            return true;
        if (length > 0)
            self->size += (size_t)length;
        else if (errno != EINTR)
            return fail_input("cannot read %s: %s", self->name, strerror(errno));
    }
    return false;
}

bool spool_load(spool *self, const char *path)
{
    int file = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail_input("cannot open %s: %s", self->name, strerror(errno));
    bool loaded = map_file(self, file) || read_file(self, file);
    close(file);
    return loaded;
}

void spool_detach(spool *self)
{
    if (self->has_file)
        close(self->file);
    self->bytes = NULL;
    self->size = self->capacity = 0;
    self->has_file = false;
}

void spool_free(spool *self)
{
    if (self->bytes)
        munmap(self->bytes, self->capacity);
    spool_detach(self);
}
