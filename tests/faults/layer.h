// A layer between gpurun and the OpenCL loader. It fails calls, pretends to a smaller device, and
// keeps account of every object. It is for one thread.
#ifndef TESTS_FAULTS_LAYER_H
#define TESTS_FAULTS_LAYER_H

#include "support.h"

typedef enum {
    FAULT_NONE,
    FAULT_ONCE, // one call fails, and does nothing
    FAULT_LATE, // a launch is accepted, but it and those after it never run; the next wait says so
    FAULT_LOST, // one call fails, and so do all after it
} fault_kind;

typedef struct {
    fault_kind kind;
    unsigned skip; // calls to let through first; for FAULT_LATE, launches
    cl_int code;
    const char *only;   // if set, calls whose names start otherwise go uncounted
    const char *struck; // the first call that failed, once one has
    bool unreported;    // a late fault that no wait has met yet
} fault;

// Zero leaves a property as the driver has it.
typedef struct {
    size_t group_size, group_extent; // in all, and along each dimension
    cl_ulong local_bytes, allocation_bytes;
    bool own_memory; // as a card has, in place of the host's
    const char *name, *driver, *platform, *extensions;
    int64_t event_nanoseconds;         // how long everything seems to take
    const char *prelude;               // goes before each program's source
    const gpurun_device *listed_twice; // two platforms have only this, at one PCI address
} pretence;

typedef struct {
    size_t references, mappings, buffer_bytes;
} holdings;

extern struct layer_state {
    fault fault;
    pretence device;
    holdings held;
    const char *misuse; // the first, such as a release too many
    unsigned compilations, launches;
    size_t widest_launch; // in work-items
} layer;

// The default device, described afresh under the layer's pretence.
gpurun_status open_pretended(const gpurun_context_args *args, gpurun_context **context);

// Nothing is held beyond `before`, and nothing was misused.
void assert_holds(holdings before);

// The teardown that ends faults, pretence and observing.
int layer_restore(void **state);
#define layer_test(test) cmocka_unit_test_teardown(test, layer_restore)

// The rest is for the layer's OpenCL functions, which the linker takes before the loader's. They
// are hidden, so that a driver never calls them in place of its own.
#define LAYERED __attribute__((visibility("hidden")))
#define FIND_REAL(name)                                                                            \
    static __typeof__(name) *real;                                                                 \
    *(void **)&real = real ? *(void **)&real : layer_loader_function(#name)
void *layer_loader_function(const char *name);
// Each gives the code that the call must fail with, or CL_SUCCESS.
cl_int layer_enter(const char *call);
cl_int layer_enter_wait(const char *call);
bool layer_drops_launch(void);

void layer_created(void *handle, size_t buffer_bytes);
void layer_retained(void *handle);
// False if the caller has no reference to give up.
bool layer_releases(void *handle);
// The host's memory is in use for as long as the event of a copy has not been waited for.
void layer_set_copying(cl_event event, bool copying);

#endif
