// Checks a sort in linear time.
//
// Keys alone must be in order, and have the input's hash, which does not depend on order. Where
// stability shows, the check needs a permutation: the indices, if they are the output, or else a
// second sort's. It trusts neither. Only the stable sorting permutation has every key before the
// next, or tied with it and from earlier in the input, and the outputs must then follow it.
#ifndef CLI_SORT_CHECK_H
#define CLI_SORT_CHECK_H

#include "workloads/workload.h"

typedef struct {
    gpurun_sort_args sort; // what was asked for, without buffers
    host_array permutation;
    void *workspace;
    cl_kernel comparison; // runs the user's expression, which the host cannot

    // Of the output so far.
    uint64_t hash, last_index;
    _Alignas(8) char last_key[8];
} sort_check;

// The most keys that the check has device memory for.
size_t sort_check_capacity(const job *work, const sort_check *check);
bool sort_check_prepare(job *work, sort_check *check);
void sort_check_piece(job *work, sort_check *check, unsigned output, const void *elements,
                      size_t first, size_t count);
void sort_check_release(sort_check *check);

#endif
