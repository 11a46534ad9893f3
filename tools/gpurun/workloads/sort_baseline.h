#ifndef CLI_SORT_BASELINE_H
#define CLI_SORT_BASELINE_H

#include "formats/array_file.h"

// A stable radix sort on one CPU core, which is several times faster than any comparison sort.
// `values` may be NULL for positions, of 8 bytes. `sorted_values` is NULL for keys alone.
bool sort_on_cpu(const host_array *keys, const host_array *values, bool descending,
                 void *sorted_keys, void *sorted_values);

#endif
