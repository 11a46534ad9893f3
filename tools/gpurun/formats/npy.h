// Reads NumPy's .npy files.
#ifndef CLI_NPY_H
#define CLI_NPY_H

#include "formats/array_file.h"
#include "formats/spool.h"

// `file` starts with NPY_MAGIC, and `type` is the user's --type, or 0. The array takes over the
// file's mapping if the elements can be used as they lie.
bool npy_read(spool *file, gpurun_type type, host_array *array);

#endif
