// Brings elements into C order and native byte order.
#ifndef CLI_REORDER_H
#define CLI_REORDER_H

#include "formats/array_file.h"

// Reverses the bytes of each element. `elements` is aligned.
void reorder_bytes(void *elements, size_t count, size_t element_size);

// Copies an array of rank 1 or more from Fortran order to C order. Neither need be aligned.
void reorder_from_fortran(void *to, const void *from, const array_shape *shape,
                          size_t element_size);

#endif
