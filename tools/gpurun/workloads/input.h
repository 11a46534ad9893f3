// A workload's input: the user's files, or generated arrays.
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "workloads/workload.h"

// Loads the command's files or, with none, generates as many arrays of uniform values.
bool inputs_load(const arguments *given, const selection *devices, host_array inputs[JOB_ARRAYS]);

// Only loads, with a type or 0 for each file.
bool inputs_load_as(const arguments *given, const gpurun_type types[JOB_ARRAYS],
                    host_array inputs[JOB_ARRAYS]);

// Ends a message about the inputs' types. Empty unless --type could change them.
const char *inputs_type_hint(const host_array inputs[JOB_ARRAYS]);

// What --type, --size and --seed ask of generated arrays, or else the workload's defaults.
typedef struct {
    gpurun_type type;
    array_shape shape;
    uint64_t seed;
} input_recipe;

bool recipe_read(const arguments *given, const selection *devices, input_recipe *recipe);

// The text of --size.
bool parse_shape(const char *text, array_shape *shape);

typedef struct {
    char text[128];
} shape_text;

// The way back, such as "640x480", or "a scalar". Use as shape_describe(shape).text.
shape_text shape_describe(const array_shape *shape);

// One size for all the devices, so that their results compare.
size_t default_count(const workload *kind, const selection *devices, gpurun_type type);

// An array of zeros in host memory. Refused at once if the host cannot hold it.
bool array_allocate(gpurun_type type, const array_shape *shape, host_array *array);

// Element `index` of a random sequence. It has no state, so any part can be made on any core.
static inline uint64_t random_at(uint64_t seed, uint64_t index)
{
    uint64_t bits = (seed + index) * 0x9e3779b97f4a7c15; // SplitMix64
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

// Gives each of a workload's inputs a sequence of its own.
static inline uint64_t input_seed(uint64_t seed, unsigned input)
{
    return random_at(seed, (uint64_t)(input + 1) << 48);
}

// Integers over their whole range; floats in [0, 1).
void fill_uniform(const host_array *array, uint64_t seed);

#endif
