// The header of a .npy file: a magic string, a version, and a Python dictionary.
#ifndef CLI_NPY_HEADER_H
#define CLI_NPY_HEADER_H

#include "formats/array_file.h"
#include "formats/span.h"

#include <stdio.h>

#define NPY_MAGIC "\x93NUMPY"

typedef struct {
    gpurun_type type;
    array_shape shape;
    bool swapped; // the byte order is not this machine's
    bool fortran_order;
    size_t size; // bytes before the first element
} npy_header;

// `file` starts with the magic string. `name` is for messages.
bool npy_header_parse(const char *name, span file, npy_header *header);

// For native elements in C order, of any type but bf16. Errors are left in ferror(stream).
void npy_header_write(FILE *stream, gpurun_type type, const array_shape *shape);

#endif
