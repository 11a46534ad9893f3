// Where the elements of a batch of matrices lie, as in src/matrix/product.h.
#pragma once
#include "lib/base.cl"

// For A and B, `outer` runs along M or N and `inner` along K. For C they are rows and columns.
typedef struct {
    ulong offset, outer, inner, batch;
} layout;

INLINE ulong index_of(layout at, uint batch, uint outer, uint inner)
{
    return at.offset + batch * at.batch + outer * at.outer + inner * at.inner;
}
