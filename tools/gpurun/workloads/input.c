#include "workloads/input.h"

#include "formats/element.h"
#include "parallel.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

static uint64_t host_memory_bytes(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

bool array_allocate(gpurun_type type, const array_shape *shape, host_array *array)
{
    *array = (host_array){.type = type, .shape = *shape, .count = 1};
    bool overflow = false;
    size_t bytes;
    for (int i = 0; i < shape->rank; i++)
        overflow |= __builtin_mul_overflow(array->count, shape->extent[i], &array->count);
    overflow |= __builtin_mul_overflow(array->count, gpurun_type_size(type), &bytes);
    // Leave room for a second array, and for results.
    uint64_t most = host_memory_bytes() / 3 / gpurun_type_size(type);
    if (overflow || array->count > most)
        return fail_input("that size does not fit the host's memory; at most %" PRIu64
                          " elements of %s do",
                          most, gpurun_type_name(type));

    void *memory =
        mmap(NULL, bytes + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return fail(EXIT_DEVICE_FAILED, "cannot allocate %zu bytes on the host", bytes);
    madvise(memory, bytes, MADV_HUGEPAGE); // far fewer page faults
    array->data = array->mapping = memory;
    array->mapping_size = bytes + 1;
    return true;
}

typedef struct {
    const host_array *array;
    uint64_t seed;
} filling;

VECTORISED static void fill_part(void *user, part mine)
{
    const filling *task = user;
    void *data = task->array->mapping;
    gpurun_type type = task->array->type;
    uint64_t seed = task->seed;
#define FILL(scalar, value)                                                                        \
    for (size_t i = mine.first; i < mine.end; i++) {                                               \
        uint64_t bits = random_at(seed, i);                                                        \
        ((scalar *)data)[i] = (scalar)(value);                                                     \
    }
    if (type == GPURUN_F64)
        FILL(double, (double)(bits >> 11) * 0x1p-53)
    else if (type == GPURUN_F32)
        FILL(float, (float)(int32_t)(bits >> 40) * 0x1p-24F)
    else if (type == GPURUN_F16)
        FILL(uint16_t, f16_from_double((double)(bits >> 53) * 0x1p-11))
    else if (type == GPURUN_BF16)
        FILL(uint16_t, bf16_from_double((double)(bits >> 56) * 0x1p-8))
    else if (gpurun_type_size(type) == 8)
        FILL(uint64_t, bits)
    else if (gpurun_type_size(type) == 4)
        FILL(uint32_t, bits)
    else if (gpurun_type_size(type) == 2)
        FILL(uint16_t, bits)
    else
        FILL(uint8_t, type == GPURUN_BOOL ? bits & 1 : bits)
#undef FILL
}

void fill_uniform(const host_array *array, uint64_t seed)
{
    parallel_for(array->count, fill_part, &(filling){array, seed});
}

bool parse_shape(const char *text, array_shape *shape)
{
    *shape = (array_shape){0};
    const char *rest = text;
    for (uint64_t extent; shape->rank < ARRAY_MAX_RANK && scan_number(&rest, &extent); rest++) {
        shape->extent[shape->rank++] = extent;
        if (!*rest)
            return true;
        if (*rest != 'x')
            break;
    }
    return fail_input("--size takes a count such as 4096, 16M or 1e6, or a shape such as 640x480, "
                      "not \"%s\"",
                      text);
}

shape_text shape_describe(const array_shape *shape)
{
    shape_text result = {"a scalar"};
    size_t used = 0;
    for (int i = 0; i < shape->rank && used < sizeof result.text; i++)
        used += snprintf(result.text + used, sizeof result.text - used, i ? "x%zu" : "%zu",
                         shape->extent[i]);
    return result;
}

size_t default_count(const workload *kind, const selection *devices, gpurun_type type)
{
    size_t count = kind->gpu_count;
    uint64_t room = host_memory_bytes();
    for (int i = 0; i < devices->count; i++) {
        const gpurun_device *device = devices->devices[i];
        if (device->shares_host_memory)
            count = kind->cpu_count;
        room = device->global_bytes < room ? device->global_bytes : room;
    }
    while (count * gpurun_type_size(type) > room / 8)
        count /= 2;
    return count;
}

bool recipe_read(const arguments *given, const selection *devices, input_recipe *recipe)
{
    const workload *kind = given->command->workload;
    *recipe = (input_recipe){.type = kind->default_type};
    if (!option_type(given, "type", &recipe->type))
        return false;
    recipe->shape = (array_shape){1, {default_count(kind, devices, recipe->type)}};
    const char *size = option_text(given, "size");
    return (!size || parse_shape(size, &recipe->shape)) &&
           option_number(given, "seed", 0, UINT64_MAX, &recipe->seed);
}

static bool generate(const arguments *given, const selection *devices,
                     host_array inputs[JOB_ARRAYS])
{
    input_recipe recipe;
    if (!recipe_read(given, devices, &recipe))
        return false;
    for (unsigned i = 0; i < given->command->workload->files; i++) {
        if (!array_allocate(recipe.type, &recipe.shape, &inputs[i]))
            return false;
        fill_uniform(&inputs[i], input_seed(recipe.seed, i));
    }
    return true;
}

bool inputs_load(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS])
{
    if (given->file_count == 0)
        return generate(given, devices, inputs);
    gpurun_type type = 0;
    return option_type(given, "type", &type) &&
           inputs_load_as(given, (gpurun_type[]){type, type}, inputs);
}

bool inputs_load_as(const arguments *given, const gpurun_type types[JOB_ARRAYS],
                    host_array inputs[JOB_ARRAYS])
{
    const command *chosen = given->command;
    if (given->file_count != (int)chosen->workload->files)
        return fail_input("%s takes %u files, or none", chosen->name, chosen->workload->files);
    if (option_text(given, "size") || option_text(given, "seed"))
        return fail_input("--size and --seed are for generated input, not for files");
    for (int i = 0; i < given->file_count && i < JOB_ARRAYS; i++) {
        if (!array_load(given->files[i], types[i], &inputs[i]))
            return false;
        size_t columns = inputs[i].text_columns;
        if (inputs[i].is_text && chosen->workload->takes_matrices)
            inputs[i].shape = (array_shape){2, {columns ? inputs[i].count / columns : 0, columns}};
    }
    return true;
}

const char *inputs_type_hint(const host_array inputs[JOB_ARRAYS])
{
    return inputs[0].is_text || inputs[1].is_text ? " (--type sets the type of text)" : "";
}
