// The library's own parsers: includes in kernels, and the tuning file.
#include "fuzz.h"
#include "runtime/context.h"
#include "runtime/source.h"

#include <errno.h>
#include <stdlib.h>

// The linker sends the library's reads here.
char *read_anywhere(const char *path, size_t limit,
                    size_t *size) __asm__("__real_gpurun_file_read");
char *read_inside(const char *path, size_t limit, size_t *size) __asm__("__wrap_gpurun_file_read");
char *read_inside(const char *path, size_t limit, size_t *size)
{
    errno = ENOENT;
    return is_inside(path) ? read_anywhere(path, limit, size) : NULL;
}

// A kernel, two headers, and a compiler's log about them.
bool fuzz_includes(span input)
{
    source_request request = {
        .target = &(kernel_target){.path = "portable", .lanes = 1, .hardware_lanes = 1},
        .user = {.path = put_file("main.cl", take_part(&input)),
                 .include_dirs = (const char *[]){".", NULL}},
    };
    put_file("a.h", take_part(&input));
    put_file("b.h", take_part(&input));
    char *text = NULL;
    if (!succeeded(gpurun_source_expand(&request, &text)))
        return false;
    char *log = strndup(input.begin, span_length(input));
    FILE *out = fopen("/dev/null", "w");
    require(log && out);
    gpurun_source_translate_log(text, log, out);
    fclose(out);
    free(log);
    free(text);
    return true;
}

// No tuning file is an error: one that is not current goes unused.
bool fuzz_tuning(span input)
{
    gpurun_device device = {.name = "d", .platform = "p", .driver = "1", .compute_units = 2};
    gpurun_context context = {.info = {.device = &device, .path = "portable", .lanes = 1}};
    setenv("GPURUN_TUNING", ".", 1);
    put_file("p-d-portable-gpu-1.json", input);
    require(gpurun_tuning_choose(&context, NULL) == GPURUN_OK);
    require(strcmp(context.info.tuning_state, "absent") != 0);
    require(strcmp(context.info.tuning_state, "current") == 0 || context.tuning.count == 0);
    free(context.tuning_file);
    // Changed parameters fail the checksum, so give their parser the input too.
    char *parameters = strndup(input.begin, span_length(input));
    gpurun_tuning_check(parameters);
    free(parameters);
    return true;
}
