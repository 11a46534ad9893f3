// Turns the text of an argument or an expectation into numbers on the host.
#ifndef CLI_RUN_VALUES_H
#define CLI_RUN_VALUES_H

#include "formats/array_file.h"
#include "run/plan.h"

#include <string.h>

// The files that a test has read. A sweep reads each once, and a pipe can only be read once.
typedef struct loaded_file loaded_file;
void loaded_files_release(loaded_file **files);

typedef struct {
    const test_plan *test;
    const setting *defines;
    loaded_file **files;
    uint64_t seed;
} value_scope;

// `count` numbers separated by commas, or one for all. Each may be a sum of defines too.
bool value_numbers(const char *text, const setting *defines, gpurun_type type, size_t count,
                   void *elements);

// Whether the text is one or more plain numbers, and how many.
size_t value_count_numbers(const char *text);

// One number alone, which is not an array: that is written "7,".
static inline bool value_is_number(const char *text)
{
    return !strchr(text, ',') && value_count_numbers(text) == 1;
}

// The parts of "TYPE[SHAPE]" or "TYPE[SHAPE]=FILL".
typedef struct {
    gpurun_type type; // 0 if the text has another form
    const char *shape, *fill;
} declaration;

declaration value_declaration(const char *text);

// A file, a list of numbers or a declaration. Text and lists are read as `usual`, which may be 0.
// A declaration with no fill gives zeros, and sets `blank`. The caller frees the array.
bool value_array(const value_scope *scope, const char *text, gpurun_type usual, host_array *array,
                 bool *blank);

static inline size_t array_bytes(const host_array *array)
{
    return array->count * gpurun_type_size(array->type);
}

static inline const char *array_element(const host_array *array, size_t index)
{
    return (const char *)array->data + index * gpurun_type_size(array->type);
}

// The same elements, which freeing this leaves alone.
static inline host_array array_borrowed(const host_array *array)
{
    host_array borrowed = *array;
    borrowed.mapping = NULL;
    borrowed.mapping_size = 0;
    return borrowed;
}

// Copies the first `size` bytes over the rest of `total`.
void repeat_bytes(void *data, size_t size, size_t total);

#endif
