// When the layer's faults strike, and its account of objects.
#include "layer.h"

#include <dlfcn.h>
#include <string.h>

struct layer_state layer;

typedef struct {
    void *handle;
    size_t references, buffer_bytes;
    bool copying;
} object;

static object objects[4096];
static size_t object_count;

void *layer_loader_function(const char *name)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    void *function = loader ? dlsym(loader, name) : NULL;
    expect(function, "the loader has no %s", name);
    return function;
}

static bool strikes(const char *call)
{
    const char *only = layer.fault.only ? layer.fault.only : "";
    if (layer.fault.struck || strncmp(call, only, strlen(only)) != 0 || layer.fault.skip-- > 0)
        return false;
    layer.fault.struck = call;
    return true;
}

cl_int layer_enter(const char *call)
{
    fault_kind kind = layer.fault.kind;
    bool fails = (kind == FAULT_ONCE || kind == FAULT_LOST) && strikes(call);
    return fails || (kind == FAULT_LOST && layer.fault.struck) ? layer.fault.code : CL_SUCCESS;
}

cl_int layer_enter_wait(const char *call)
{
    bool reports = layer.fault.unreported;
    layer.fault.unreported = false;
    return reports ? layer.fault.code : layer_enter(call);
}

bool layer_drops_launch(void)
{
    if (layer.fault.kind == FAULT_LATE && strikes("a launch"))
        layer.fault.unreported = true;
    return layer.fault.unreported;
}

static void misused(const char *how)
{
    layer.misuse = layer.misuse ? layer.misuse : how;
}

static object *find(const void *handle)
{
    for (size_t i = 0; i < object_count; i++)
        if (objects[i].handle == handle)
            return &objects[i];
    misused("an object was used with no reference to it");
    return NULL;
}

void layer_created(void *handle, size_t buffer_bytes)
{
    if (!handle)
        return;
    expect(object_count < COUNT_OF(objects), "%zu OpenCL objects are alive", object_count);
    objects[object_count++] = (object){handle, 1, buffer_bytes, false};
    layer.held.references++;
    layer.held.buffer_bytes += buffer_bytes;
}

void layer_retained(void *handle)
{
    object *found = find(handle);
    if (found)
        found->references++, layer.held.references++;
}

bool layer_releases(void *handle)
{
    object *found = find(handle);
    if (!found)
        return false;
    layer.held.references--;
    if (--found->references > 0)
        return true;
    if (found->copying && layer.fault.kind != FAULT_LOST)
        misused("a copy was left running on host memory");
    layer.held.buffer_bytes -= found->buffer_bytes;
    *found = objects[--object_count];
    return true;
}

void layer_set_copying(cl_event event, bool copying)
{
    object *found = find(event);
    if (found)
        found->copying = copying;
}

void assert_holds(holdings before)
{
    const char *misuse = layer.misuse;
    layer.misuse = NULL;
    expect(!misuse, "%s", misuse);
    const holdings *now = &layer.held;
    expect(now->references == before.references && now->mappings == before.mappings &&
               now->buffer_bytes == before.buffer_bytes,
           "%zu references, %zu mappings and %zu bytes are held, not %zu, %zu and %zu",
           now->references, now->mappings, now->buffer_bytes, before.references, before.mappings,
           before.buffer_bytes);
}

int layer_restore(void **state)
{
    (void)state;
    layer.fault = (fault){0};
    layer.device = (pretence){0};
    gpurun_observe(NULL);
    return 0;
}
