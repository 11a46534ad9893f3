// Pointer chasing: one item follows links, each of which it must load before it knows the next. A
// step so takes the latency of whatever level of memory holds the links.
#include "probe/common.cl"

// One cycle through all nodes, in an order that no prefetcher foresees: a congruential generator
// visits every number below a power of two, and those past the last node are passed over.
INLINE uint node_after(uint node, uint nodes)
{
    uint mask = UINT_MAX >> clz(nodes - 1);
    do
        node = (node * 1664525 + 1013904223) & mask;
    while (node >= nodes);
    return node;
}

// Nodes lie `spacing` words apart. With a `detour`, the way out of each leads over the word that
// far into it. The word after the first link keeps the chaser's place.
PROBE void link_nodes(global uint *answers, uint rounds, global uint *words, uint nodes,
                      uint spacing, uint detour)
{
    uint node = get_global_id(0), at = node * spacing;
    if (node >= nodes)
        return;
    words[at] = at + detour;
    words[at + detour] = node_after(node, nodes) * spacing;
    if (node == 0)
        words[1] = 0;
}

// Goes on from where the last launch ended, whose path would still be in the cache.
kernel void chase(global uint *answers, uint rounds, global uint *words)
{
    uint at = words[1];
    for (uint round = 0; round < rounds; round++)
        at = words[at];
    answers[0] = words[1] = at;
}
