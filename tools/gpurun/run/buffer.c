#include "run/buffer.h"

#include "workloads/input.h"

#include <string.h>
#include <sys/mman.h>

// A multiple of every device's alignment for sub-buffers.
enum { GUARD_BYTES = 64 << 10 };
enum { HUGE_PAGE_BYTES = 2 << 20 };

bool cl_succeeded(cl_int code, const char *doing, const char *name)
{
    return code == CL_SUCCESS ||
           fail(EXIT_DEVICE_FAILED, "%s while %s %s", gpurun_cl_error_name(code), doing, name);
}

bool device_is_cpu(gpurun_context *context)
{
    return strcmp(gpurun_context_about(context)->device->type, "cpu") == 0;
}

buffer *buffer_find(buffer *list, const char *name)
{
    while (list && strcmp(list->name, name) != 0)
        list = list->next;
    return list;
}

static size_t guard_bytes(const buffer *self)
{
    return array_bytes(&self->guards) / 2;
}

// Side 0 lies before the contents, and side 1 after them.
static size_t guard_offset(const buffer *self, int side)
{
    return side * (guard_bytes(self) + array_bytes(&self->initial));
}

static const char *guard_pattern(const buffer *self, int side)
{
    return (const char *)self->guards.data + side * guard_bytes(self);
}

static bool write_guard(gpurun_context *context, const buffer *self, int side)
{
    return succeeded(gpurun_upload(context, self->guarded, guard_offset(self, side),
                                   guard_pattern(self, side), guard_bytes(self)));
}

// Ordinary values of the buffer's type, and other ones for each buffer: a constant or a NaN would
// survive a stray copy, or a stray "x[i] *= 2".
static bool make_guards(buffer *self)
{
    static uint64_t made;
    gpurun_type type = self->initial.type == GPURUN_BOOL ? GPURUN_U8 : self->initial.type;
    array_shape shape = {1, {2 * (size_t)GUARD_BYTES / gpurun_type_size(type)}};
    if (!array_allocate(type, &shape, &self->guards))
        return false;
    fill_uniform(&self->guards, random_at(GUARD_BYTES, made++));
    return true;
}

static bool map(gpurun_context *context, const buffer *self, void **contents)
{
    cl_int code;
    *contents = clEnqueueMapBuffer(gpurun_context_about(context)->queue, self->guarded, CL_TRUE,
                                   CL_MAP_READ, guard_bytes(self), array_bytes(&self->initial), 0,
                                   NULL, NULL, &code);
    return cl_succeeded(code, "mapping", self->name);
}

static bool unmap(gpurun_context *context, const buffer *self, const void *contents)
{
    cl_int code = clEnqueueUnmapMemObject(gpurun_context_about(context)->queue, self->guarded,
                                          (void *)contents, 0, NULL, NULL);
    return cl_succeeded(code, "unmapping", self->name) && succeeded(gpurun_finish(context));
}

// There, touching fresh memory for the first time is most of what a run costs.
static bool is_large_on_a_cpu(gpurun_context *context, const buffer *self)
{
    return guard_bytes(self) && array_bytes(&self->initial) >= HUGE_PAGE_BYTES &&
           device_is_cpu(context);
}

static bool ask_for_huge_pages(gpurun_context *context, const buffer *self)
{
    void *contents;
    if (!map(context, self, &contents))
        return false;
    size_t lead = -(uintptr_t)contents % HUGE_PAGE_BYTES;
    madvise((char *)contents + lead, array_bytes(&self->initial) - lead, MADV_HUGEPAGE);
    return unmap(context, self, contents);
}

bool buffer_create(gpurun_context *context, buffer *self, bool with_guards)
{
    if (self->is_image)
        return pixels_create(context, self);
    size_t size = array_bytes(&self->initial);
    if ((with_guards && !make_guards(self)) ||
        !succeeded(gpurun_buffer_create(context, size + 2 * guard_bytes(self), &self->guarded)))
        return false;
    if (!with_guards)
        return cl_succeeded(clRetainMemObject(self->memory = self->guarded), "keeping", self->name);
    cl_int code;
    cl_buffer_region region = {GUARD_BYTES, size ? size : 1};
    self->memory = clCreateSubBuffer(self->guarded, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION,
                                     &region, &code);
    return cl_succeeded(code, "placing guard zones around", self->name) &&
           (!is_large_on_a_cpu(context, self) || ask_for_huge_pages(context, self)) &&
           write_guard(context, self, 0) && write_guard(context, self, 1);
}

void buffer_release(buffer *self)
{
    release_buffers((cl_mem[]){self->memory, self->guarded}, 2);
    array_free(&self->initial);
    array_free(&self->expected);
    array_free(&self->result);
    array_free(&self->guards);
}

bool buffer_restore(gpurun_context *context, const buffer *self)
{
    if (self->is_image)
        return pixels_restore(context, self);
    return succeeded(gpurun_upload(context, self->guarded, guard_bytes(self), self->initial.data,
                                   array_bytes(&self->initial)));
}

static bool copy_result(gpurun_context *context, buffer *self)
{
    if (!array_allocate(self->initial.type, &self->initial.shape, &self->result))
        return false;
    if (self->is_image)
        return pixels_fetch(context, self);
    return succeeded(gpurun_download(context, self->guarded, guard_bytes(self),
                                     self->result.mapping, array_bytes(&self->result)));
}

static bool borrow_result(gpurun_context *context, buffer *self)
{
    void *contents;
    self->lent = map(context, self, &contents);
    self->result = array_borrowed(&self->initial);
    self->result.data = contents;
    return self->lent;
}

bool buffer_fetch(gpurun_context *context, buffer *self, bool kept)
{
    bool borrows = !kept && is_large_on_a_cpu(context, self);
    if (!(borrows ? borrow_result : copy_result)(context, self))
        return false;
    self->changed = memcmp(self->initial.data, self->result.data, array_bytes(&self->result)) != 0;
    return true;
}

bool buffer_give_back(gpurun_context *context, buffer *self)
{
    if (!self->lent)
        return true;
    const void *contents = self->result.data;
    self->lent = false;
    self->result = (host_array){0};
    return unmap(context, self, contents);
}

static const char *describe_damage(const buffer *self, int side, const char *found)
{
    const char *pattern = guard_pattern(self, side);
    long long size = (long long)gpurun_type_size(self->initial.type);
    long long first = 0, last = GUARD_BYTES - 1;
    while (found[first] == pattern[first])
        first++;
    while (found[last] == pattern[last])
        last--;
    long long base = side ? (long long)self->initial.count : -GUARD_BYTES / size;
    first = base + first / size, last = base + last / size;
    return keep_text("wrote %s of %s, which has %zu elements: at index %lld%s",
                     side ? "past the end" : "before the start", self->name, self->initial.count,
                     first, last > first ? keep_text(" to %lld", last) : "");
}

bool buffer_check_guards(gpurun_context *context, const buffer *self, const char **damage)
{
    static char found[GUARD_BYTES];
    *damage = NULL;
    for (int side = 0; side < 2 && guard_bytes(self); side++) {
        if (!succeeded(gpurun_download(context, self->guarded, guard_offset(self, side), found,
                                       GUARD_BYTES)))
            return false;
        if (memcmp(found, guard_pattern(self, side), GUARD_BYTES) == 0)
            continue;
        *damage = describe_damage(self, side, found);
        if (!write_guard(context, self, side))
            return false;
    }
    return true;
}
