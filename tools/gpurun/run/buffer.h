// A test's buffers and images, on the host and on the device.
#ifndef CLI_RUN_BUFFER_H
#define CLI_RUN_BUFFER_H

#include "run/values.h"

#include <gpurun/runtime.h>

typedef struct buffer {
    const char *name, *text;    // as the user gave it
    host_array initial;         // what every run starts from
    host_array expected;        // its type is 0 if nothing is
    const struct buffer *model; // if it is to equal another buffer; `expected` is then borrowed
    host_array result;          // after the checked run, if a kernel may write it
    bool poisoned;              // it has no contents of its own
    size_t unwritten;           // elements of the result that still hold the poison
    bool unchecked;             // expected to hold "any"
    bool writable, changed;
    bool lent; // `result` is the device's own memory, mapped
    bool is_image, integer_pixels;

    cl_mem memory;  // what the kernel gets
    cl_mem guarded; // the same with a guard zone at each end; NULL for an image
    host_array guards;
    struct buffer *next;
} buffer;

// NULL if there is none of that name.
buffer *buffer_find(buffer *list, const char *name);

// `with_guards` is off under a simulator, which sees stray accesses itself.
bool buffer_create(gpurun_context *context, buffer *self, bool with_guards);
void buffer_release(buffer *self);

// Puts the initial contents on the device.
bool buffer_restore(gpurun_context *context, const buffer *self);
// Reads `result`, and sets `changed`. Unless it is to be `kept`, a CPU lends its memory for that,
// which must go back before the next launch.
bool buffer_fetch(gpurun_context *context, buffer *self, bool kept);
bool buffer_give_back(gpurun_context *context, buffer *self);

// Describes a write beyond the ends, or gives NULL. It mends the guards, so each is told once.
bool buffer_check_guards(gpurun_context *context, const buffer *self, const char **damage);

// What the functions above do for an image. Rows, columns and channels are the array's dimensions.
bool pixels_create(gpurun_context *context, buffer *self);
bool pixels_restore(gpurun_context *context, const buffer *self);
bool pixels_fetch(gpurun_context *context, const buffer *self);

// Pixels of 8 and 16 bits are either integers or fractions, and a kernel that takes one for the
// other gets undefined values. Unless the user says which, the source does. It may use both,
// which sets `mixed`. `text` is moved past the user's prefix.
bool pixels_choose(const setting *sources, const char **text, bool *integers, bool *mixed);

bool device_is_cpu(gpurun_context *context);

// Whether an OpenCL call succeeded; records the failure otherwise.
bool cl_succeeded(cl_int code, const char *doing, const char *name);

#endif
