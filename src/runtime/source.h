// Turns a kernel file into one self-contained text. Drivers differ in how they read -I and -D, and
// the cache must see every header, so the runtime resolves both itself.
#ifndef GPURUN_SOURCE_H
#define GPURUN_SOURCE_H

#include "runtime/target.h"

#include <gpurun/kernel.h>

// The library's copy of cl/, generated at build time. It ends with a NULL name.
typedef struct {
    const char *name;
    const unsigned char *text;
} embedded_file;
extern const embedded_file gpurun_embedded_files[];

typedef struct {
    const kernel_target *target;
    const char *kernel_dir;
    const char *prelude; // optional: text that comes first, and can include the library's files
    const char *library; // one of the library's files, such as "array/add.cl"; or else
    gpurun_program_args user; // the user's path or source. Its defines apply to either.
    bool from_source;         // compile even if the binary is cached
} source_request;

// The caller frees the text.
gpurun_status gpurun_source_expand(const source_request *request, char **text);

// Copies a compiler's log for expanded `text`. NVIDIA's ignores #line and gives positions as
// "<kernel>:123", which become the file and line that they came from.
void gpurun_source_translate_log(const char *text, const char *log, FILE *out);

#endif
