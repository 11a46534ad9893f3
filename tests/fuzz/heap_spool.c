// Takes the place of formats/spool.c. AddressSanitizer sees neither the end of a mapped file nor a
// spool's spare room, so these spools are heap blocks of exactly the size that was asked for.
#include "formats/spool.h"
#include "fuzz.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool spool_reserve(spool *self, size_t extra)
{
    if (self->bytes && extra <= self->capacity - self->size)
        return true;
    self->capacity = self->size + extra;
    char *bytes = realloc(self->bytes, self->capacity ? self->capacity : 1);
    require(bytes);
    self->bytes = bytes;
    return true;
}

bool spool_append(spool *self, const void *bytes, size_t size)
{
    spool_reserve(self, size);
    memcpy(self->bytes + self->size, bytes, size);
    self->size += size;
    return true;
}

bool spool_load(spool *self, const char *path)
{
    struct stat status;
    if (!is_inside(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return fail_input("cannot open %s", path);
    int file = open(path, O_RDONLY);
    spool_reserve(self, status.st_size);
    require(read(file, self->bytes, status.st_size) == status.st_size);
    self->size = status.st_size;
    close(file);
    return true;
}

void spool_detach(spool *self)
{
    *self = (spool){.name = self->name};
}

void spool_free(spool *self)
{
    free(self->bytes);
    spool_detach(self);
}

// The linker sends array_free's munmap here. Arrays that were not read from a file are still
// mapped.
int is_heap_block(const void *bytes) __asm__("__sanitizer_get_ownership");
int unmap(void *bytes, size_t size) __asm__("__real_munmap");
int release(void *bytes, size_t size) __asm__("__wrap_munmap");
int release(void *bytes, size_t size)
{
    if (!is_heap_block(bytes))
        return unmap(bytes, size);
    free(bytes);
    return 0;
}
