#include "workloads/matrix_input.h"

#include "formats/element.h"
#include "parallel.h"
#include "workloads/widen.h"

#include <math.h>

enum { NORMAL, OUTLIERS, WIDE };

const option distribution_options[] = {
    {"distribution", "normal|outliers|wide",
     "of generated floats: a few of the first matrix's are 2^17, or all are scaled by 2^-24..2^24"},
    {0},
};

bool matrix_size(const arguments *given, const selection *devices, gpurun_type type, int rank,
                 array_shape *size)
{
    size_t count = default_count(given->command->workload, devices, type), side = 1;
    while (4 * side * side <= count)
        side *= 2;
    *size = (array_shape){1, {side}};
    const char *text = option_text(given, "size");
    if (text && !parse_shape(text, size))
        return false;
    if (size->rank != 1 && size->rank != rank)
        return fail_input("--size for %s is %s, or one number for all, not \"%s\"",
                          given->command->name, rank == 2 ? "ROWSxCOLUMNS" : "MxNxK", text);
    for (; size->rank < rank; size->rank++)
        size->extent[size->rank] = size->extent[0];
    return true;
}

typedef struct {
    const host_array *matrix;
    uint64_t seed;
    int distribution;
} filling;

// Box and Muller's method makes two values at once: those at `index`, which is even, and after it.
static void draw_pair(const filling *task, size_t index, double pair[2])
{
    uint64_t first = random_at(task->seed, index), second = random_at(task->seed, index + 1);
    double radius = sqrt(-2 * log((double)((first >> 11) + 1) * 0x1p-53));
    double angle = (double)(second >> 11) * (0x1p-52 * M_PI);
    pair[0] = radius * cos(angle);
    pair[1] = radius * sin(angle);
    if (task->distribution == OUTLIERS && (index == 0 || random_at(first, 0) % 65536 == 0))
        pair[0] = copysign(0x1p17, pair[0]);
    for (unsigned i = 0; task->distribution == WIDE && i < 2; i++)
        pair[i] = ldexp(pair[i], (int)(random_at(first, i) % 49) - 24);
}

static void fill_part(void *user, part mine)
{
    const filling *task = user;
    gpurun_type type = task->matrix->type;
    for (size_t first = mine.first; first < mine.end; first += WIDE_BLOCK) {
        double block[WIDE_BLOCK + 2];
        size_t length = block_length(first, mine.end), lead = first % 2;
        for (size_t i = 0; i < lead + length; i += 2)
            draw_pair(task, first - lead + i, block + i);
        narrow_floats(type, block + lead, length,
                      (char *)task->matrix->mapping + first * gpurun_type_size(type));
    }
}

bool matrix_generate(const arguments *given, gpurun_type type, size_t rows, size_t columns,
                     unsigned index, host_array *matrix)
{
    filling task = {.matrix = matrix};
    if (!option_number(given, "seed", 0, UINT64_MAX, &task.seed) ||
        !option_choice(given, "distribution", &task.distribution) ||
        !array_allocate(type, &(array_shape){2, {rows, columns}}, matrix))
        return false;
    if (task.distribution != NORMAL && type == GPURUN_F16)
        return fail_input("the values of that --distribution do not fit f16");
    task.seed = input_seed(task.seed, index);
    if (task.distribution == OUTLIERS && index > 0)
        task.distribution = NORMAL;
    if (gpurun_type_is_float(type))
        parallel_for(matrix->count, fill_part, &task);
    else
        fill_uniform(matrix, task.seed);
    return true;
}

bool matrix_load(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS])
{
    if (given->file_count)
        return inputs_load(given, devices, inputs);
    gpurun_type type = given->command->workload->default_type;
    array_shape size;
    return option_type(given, "type", &type) && matrix_size(given, devices, type, 2, &size) &&
           matrix_generate(given, type, size.extent[0], size.extent[1], 0, &inputs[0]);
}

bool job_takes_matrices(job *work)
{
    const arguments *given = work->given;
    const char *distribution = option_text(given, "distribution");
    if (distribution && given->file_count)
        return fail_input("--distribution is for generated input, not for files");
    if (distribution && strcmp(distribution, "normal") != 0)
        job_param(work, "distribution", distribution);
    for (unsigned i = 0; i < work->input_count; i++)
        if (work->inputs[i].shape.rank != 2)
            return fail_input("%s takes matrices, which have 2 dimensions, but %s has %d",
                              given->command->name, given->files[i], work->inputs[i].shape.rank);
    work->shaped = work->inputs[0].shape;
    return true;
}

static void convert_part(void *user, part mine)
{
    const host_array *const *pair = user, *from = pair[0], *to = pair[1];
    for (size_t first = mine.first; first < mine.end; first += WIDE_BLOCK) {
        double block[WIDE_BLOCK];
        size_t length = block_length(first, mine.end);
        widen_floats(from->type, from->data, first, length, block);
        narrow_floats(to->type, block, length,
                      (char *)to->mapping + first * gpurun_type_size(to->type));
    }
}

bool matrix_convert(const host_array *matrix, gpurun_type type, host_array *converted)
{
    if (!array_allocate(type, &matrix->shape, converted))
        return false;
    parallel_for(matrix->count, convert_part, (const host_array *[]){matrix, converted});
    return true;
}
