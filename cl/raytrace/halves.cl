// How a run of triangles divides in two: at the first bit in which its Morton codes differ, or as
// the clustering merged it.
#pragma once
#include "raytrace/morton.cl"
#if CLUSTERED
#include "raytrace/cluster.cl"
#endif

// Triangles that will be neighbours in the order of the leaves.
typedef struct {
    uint first, count;
    uint node, skipped; // if CLUSTERED: they are those of this merge, after so many
    uint urge;          // the part with the greatest is divided first
} part;

// For a part that no longer matches a node of the binary tree, and can only be cut evenly.
#define IS_CUT 0x80000000u

INLINE void halve_at(part whole, uint left_count, part *left, part *right)
{
    *left = *right = whole;
    left->count = left_count;
    right->first += left_count;
    right->count -= left_count;
}

// Pairs stay together, as they make the leaves.
INLINE void halve_evenly(part whole, part *left, part *right)
{
    whole.skipped |= IS_CUT;
    halve_at(whole, (whole.count + 2) / 4 * 2, left, right);
    right->skipped += left->count;
    left->urge = left->count, right->urge = right->count;
}

#if CLUSTERED

INLINE void halve(global bvh_header *tree, layout rows, part whole, uint ways, part *left,
                  part *right)
{
    merge node = PART(merge, tree, rows.merges)[whole.node];
    halve_at(whole, node.left_count, left, right);
    left->node = node.left, left->urge = node.areas & 0xffff;
    right->node = node.right, right->urge = node.areas >> 16;
}

INLINE void order_leaf(global bvh_header *tree, layout rows, part leaf)
{
    for (uint i = 0; i < leaf.count; i++) {
        uint node = leaf.node, rank = (leaf.skipped & ~IS_CUT) + i;
        while (!(node & IS_TRIANGLE)) {
            merge inner = PART(merge, tree, rows.merges)[node];
            node = rank < inner.left_count ? inner.left : inner.right;
            rank -= rank < inner.left_count ? 0 : inner.left_count;
        }
        PART(uint, tree, rows.order)[leaf.first + i] = node & ~IS_TRIANGLE;
    }
}

#else

// The first key from `low` to `high` that is at least `bound`. The first is not, and the last is.
// Asking at several places at once shortens the chain of loads.
INLINE uint find_bound(const global key *keys, uint low, uint high, key bound, uint ways)
{
    while (high - low > 1) {
        uint stride = (high - low + ways - 1) / ways, below = 0;
        UNROLLED
        for (uint i = 1; i < ways; i++)
            below += keys[min(low + i * stride, high)] < bound;
        low += below * stride;
        high = min(high, low + stride);
    }
    return high;
}

// Larger cells first, and then fuller ones.
INLINE uint urge_of(key first, key last, uint count)
{
    return (32 - clz(first ^ last)) << 26 | min(count, (1u << 26) - 1);
}

INLINE void halve(global bvh_header *tree, layout rows, part whole, uint ways, part *left,
                  part *right)
{
    const global key *keys = PART(key, tree, rows.sorted_keys) + whole.first;
    key first = keys[0], last = keys[whole.count - 1];
    if (first == last) {
        halve_evenly(whole, left, right);
        return;
    }
    uint bit = 31 - clz(first ^ last);
    uint middle = find_bound(keys, 0, whole.count - 1, last >> bit << bit, ways);
    halve_at(whole, middle, left, right);
    left->urge = urge_of(first, keys[middle - 1], left->count);
    right->urge = urge_of(keys[middle], last, right->count);
}

// The sort has done that.
INLINE void order_leaf(global bvh_header *tree, layout rows, part leaf)
{
}

#endif
