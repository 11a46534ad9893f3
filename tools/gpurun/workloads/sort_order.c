#include "workloads/sort_order.h"

#include "workloads/widen.h"
#include "workloads/workload.h"

#include <stdlib.h>

void relate_keys(gpurun_type type, bool descending, const void *keys, size_t count,
                 int8_t *relations)
{
    for (size_t first = 0; first < count; first += WIDE_BLOCK - 1) {
        int64_t ranks[WIDE_BLOCK];
        size_t length = block_length(first, count + 1);
        widen_ranks(type, keys, first, length, descending, ranks);
        for (size_t i = 1; i < length; i++)
            relations[first + i - 1] =
                (int8_t)((ranks[i - 1] < ranks[i]) - (ranks[i] < ranks[i - 1]));
    }
}

static const char source_format[] =
    "#include \"lib/types.cl\"\n"
    "#define TYPE %s\n"
    "bool less(VALUE(TYPE) a, VALUE(TYPE) b) { return (\n#line 1 \"--less\"\n%s\n) != 0; }\n"
    "kernel void relate(const global STORED(TYPE) *keys, uint count, global char *relations) {\n"
    "    uint i = get_global_id(0);\n"
    "    if (i >= count) return;\n"
    "    VALUE(TYPE) a = DECODE(TYPE, , keys[i + %d]), b = DECODE(TYPE, , keys[i + %d]);\n"
    "    int first_nan = DECODE(TYPE, , keys[i]) != DECODE(TYPE, , keys[i]);\n"
    "    int second_nan = DECODE(TYPE, , keys[i + 1]) != DECODE(TYPE, , keys[i + 1]);\n"
    "    relations[i] = first_nan || second_nan ? second_nan - first_nan\n"
    "                   : less(b, a) ? -1 : less(a, b);\n" // NaN comes last
    "}\n";

bool comparison_build(gpurun_context *context, const gpurun_sort_args *sort, cl_kernel *kernel)
{
    const gpurun_device *device = gpurun_context_about(context)->device;
    if (sort->type == GPURUN_F64 && !device->fp64)
        return fail_input("%s cannot compute with f64, as --less would", device->name);
    char *source;
    if (asprintf(&source, source_format, gpurun_type_name(sort->type), sort->less, sort->descending,
                 !sort->descending) < 0)
        return fail_no_memory();
    cl_program program = NULL;
    gpurun_program_args args = {.source = source, .options = "-w"};
    bool built = succeeded(gpurun_program_build(context, &args, &program)) &&
                 succeeded(gpurun_kernel_create(program, NULL, kernel));
    if (program)
        clReleaseProgram(program);
    free(source);
    return built;
}

bool comparison_relate(gpurun_context *context, cl_kernel kernel, gpurun_type type,
                       const void *keys, size_t count, int8_t *relations)
{
    cl_mem buffers[2] = {0};
    cl_uint pairs = count;
    gpurun_launch_args launch = {
        .kernel = kernel,
        .args = (gpurun_arg[]){GPURUN_ARG(buffers[0]), GPURUN_ARG(pairs), GPURUN_ARG(buffers[1])},
        .arg_count = 3,
        .global = {count},
        .local = {64},
        .round_up = true,
    };
    size_t size = (count + 1) * gpurun_type_size(type);
    bool done = succeeded(gpurun_buffer_from_host(context, keys, size, &buffers[0])) &&
                succeeded(gpurun_buffer_create(context, count, &buffers[1])) &&
                succeeded(gpurun_launch(context, &launch)) &&
                succeeded(gpurun_download(context, buffers[1], 0, relations, count));
    release_buffers(buffers, COUNT_OF(buffers));
    return done;
}
