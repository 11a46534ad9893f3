// Runs a sort on the device, and compares it with qsort.
#ifndef TESTS_SORTING_H
#define TESTS_SORTING_H

#include "samples.h"

// One kernel variant.
typedef struct {
    gpurun_context *context;
    gpurun_sort_args kind; // without buffers or a count
    size_t offset;         // each array starts at another odd multiple of this
} sorter;

typedef enum { APART, KEYS_IN_PLACE, VALUES_IN_PLACE, BOTH_IN_PLACE, PLACEMENTS } placement;

// The positions of the ranks in stable order, NaN last, as i64.
sample stable_order(sample ranks, bool descending);
// Items of `size` bytes, in that order.
sample rearranged(sample items, size_t size, sample order);
// Each differs from the others, and has all of its bytes in use.
sample numbered_values(size_t size, size_t count);
// For floats, that includes NaNs with payloads.
sample random_bits(gpurun_type type, size_t count, uint64_t seed);
// `kind` is one of the CLI's distributions.
sample distributed_keys(gpurun_type type, size_t count, int kind);
// Unlike assert_samples_equal, this tells NaNs apart.
void assert_same_bits(sample got, sample expected, const char *what);

// Records are a sample of bytes. `ranks` has a number for each key, which orders as the key should.
void check_sort_by(sorter how, sample keys, sample ranks, placement where);
void check_sort(sorter how, sample keys, placement where);
// Any order will do, but no key may be lost or parted from its value.
void check_permutes(sorter how, sample keys, placement where);

// These two take the placements by turns.
void check_awkward_sizes(sorter how);
// Every distribution, extreme values and NaNs.
void check_kinds_of_keys(sorter how, size_t count);
// Many tiles, also on a GPU.
void check_many_keys(sorter how);
// Sorts that many keys, and holds the context's scratch memory to the promised bound.
void check_scratch_bound(sorter how, size_t count);

#endif
