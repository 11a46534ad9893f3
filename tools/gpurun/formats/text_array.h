// Reads numbers written as text or CSV.
#ifndef CLI_TEXT_ARRAY_H
#define CLI_TEXT_ARRAY_H

#include "formats/array_file.h"
#include "formats/span.h"

// `text` is UTF-8 or another superset of ASCII. With `type` 0, the numbers choose the type.
bool text_array_read(const char *name, span text, gpurun_type type, host_array *array);

#endif
