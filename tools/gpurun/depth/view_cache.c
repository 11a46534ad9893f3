#include "depth/view_cache.h"

#include "workloads/workload.h"

// A device that shares the host's memory may still be reading the array.
static void evict(const view_cache *self, cached_view *slot)
{
    if (slot->buffer)
        gpurun_finish(self->context);
    release_buffers(&slot->buffer, 1);
    array_free(&slot->array);
    *slot = (cached_view){0};
}

static cached_view *touch(view_cache *self, size_t view)
{
    for (cached_view *slot = self->slots; slot < self->slots + self->capacity; slot++)
        if (slot->last_use && slot->view == view) {
            slot->last_use = ++self->uses;
            return slot;
        }
    return NULL;
}

static const cached_view *get(view_cache *self, size_t view)
{
    cached_view *slot = touch(self, view);
    if (slot)
        return slot;
    slot = self->slots;
    for (unsigned i = 1; i < self->capacity; i++)
        if (self->slots[i].last_use < slot->last_use)
            slot = &self->slots[i];
    evict(self, slot);
    if (!self->load(self->user, view, &slot->array))
        return NULL;
    double start = gpurun_clock_ms();
    size_t bytes = slot->array.count * gpurun_type_size(slot->array.type);
    if (!succeeded(gpurun_buffer_from_host(self->context, slot->array.data, bytes, &slot->buffer)))
        return NULL;
    *self->upload_ms += gpurun_clock_ms() - start;
    slot->view = view, slot->last_use = ++self->uses;
    return slot;
}

bool view_cache_get_all(view_cache *self, size_t reference, const gpurun_view_plan *plan,
                        const cached_view **found)
{
    touch(self, reference); // so that loading one does not evict another that is about to be used
    for (unsigned i = 0; i < plan->source_count; i++)
        touch(self, plan->sources[i]);
    for (unsigned i = 0; i <= plan->source_count; i++) {
        found[i] = get(self, i ? plan->sources[i - 1] : reference);
        if (!found[i])
            return false;
    }
    return true;
}

void view_cache_empty(view_cache *self)
{
    for (unsigned i = 0; i < MOST_SLOTS; i++)
        evict(self, &self->slots[i]);
}
