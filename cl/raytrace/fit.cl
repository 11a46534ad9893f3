// Gives a tree its triangles and its boxes, from the leaves up. A refit is this and the bounds.
//
// A group first fills all the leaves of its subtree, one for each work-item, so that their
// scattered reads of the mesh are under way together. Then it climbs the levels, a node for each
// work-item.
//
//   INDEXED, GROUP_SIZE, TOP_GROUP_SIZE
#include "raytrace/bounds.cl"
#include "raytrace/leaves.cl"

INLINE box box_of_child(global bvh_header *tree, layout rows, uint child)
{
    box bounds = EMPTY_BOX;
    if (bvh_is_leaf(child)) {
        bounds = box_of_leaf(tree, child);
    } else if (bvh_is_node(child)) {
        note known = PART(note, tree, rows.notes)[(child - BVH_ROOT) / BVH_ROWS(bvh_node)];
        bounds = (box){known.low.xyz, known.high.xyz};
    }
    return bounds;
}

// A child's three words, as bvh_node has them. The reach takes the lower half of the centre's bits,
// so it must also cover how far that moves the centre.
INLINE uint3 pack_box(box bounds, float3 origin, float margin)
{
    const uint minus_infinity = 0xff80;
    float3 centre = centre_of(bounds) - origin;
    float3 reach = 0.5f * (bounds.high - bounds.low) + 0x1.04p-8f * fabs(centre) + margin;
    uint3 lower = (as_uint3(reach) + 0xffff) >> 16;
    uint3 words = ((as_uint3(centre) + 0x8000 - lower) & 0xffff0000) | lower;
    return bounds.low.x <= bounds.high.x ? words : (uint3)minus_infinity;
}

INLINE void fit_node(global bvh_header *tree, layout rows, uint slot, uint level_begin)
{
    global bvh_node *node = PART(bvh_node, tree, node_row(slot));
    uint4 children = node->children;
    box a = box_of_child(tree, rows, children.x), b = box_of_child(tree, rows, children.y);
    box c = box_of_child(tree, rows, children.z), d = box_of_child(tree, rows, children.w);
    box whole = unite(unite(a, b), unite(c, d));

    // The margin covers the rounding in a ray's tests, which grows with the coordinates.
    float3 origin = centre_of(whole);
    float margin = 0x1p-20f * largest(fmax(fabs(whole.low), fabs(whole.high))) + 0x1p-100f;
    uint3 x = pack_box(a, origin, margin), y = pack_box(b, origin, margin);
    uint3 z = pack_box(c, origin, margin), w = pack_box(d, origin, margin);
    node->boxes[0] = (uint4)(x.x, y.x, z.x, w.x);
    node->boxes[1] = (uint4)(x.y, y.y, z.y, w.y);
    node->boxes[2] = (uint4)(x.z, y.z, z.z, w.z);
    node->origin = (float4)(origin, 0);
    global note *notes = PART(note, tree, rows.notes);
    notes[slot] = (note){(float4)(whole.low, as_float(level_begin)), (float4)(whole.high, 0)};
}

INLINE uint level_of(global bvh_header *tree, layout rows, uint slot)
{
    return as_uint(PART(note, tree, rows.notes)[slot].low.w);
}

INLINE void fit_levels(global bvh_header *tree, layout rows, mesh from, uint root, uint end,
                       uint items)
{
    uint begin = level_of(tree, rows, end - 1);
    float4 shift = tree->shift;
    for (uint i = 4 * root + item_id(); i < 4 * end; i += items) {
        global uint *child =
            (global uint *)&PART(bvh_node, tree, node_row(i / 4))->children + i % 4;
        uint old = *child;
        uint filled = bvh_is_leaf(old) ? fill_leaf(tree, rows, from, shift, old) : old;
        if (filled != old) // rare, and a store here would dirty every node
            *child = filled;
    }
    do {
        group_sync_global();
        uint next_begin = begin > root ? level_of(tree, rows, begin - 1) : root;
        for (uint slot = begin + item_id(); slot < end; slot += items)
            fit_node(tree, rows, slot, begin);
        end = begin;
        begin = next_begin;
    } while (end > root);
}

GROUP_KERNEL void fit_subtrees(global bvh_header *tree, layout rows, MESH_PARAMETERS)
{
    for (uint i = get_group_id(0); i < tree->subtrees; i += get_num_groups(0)) {
        subtree mine = PART(subtree, tree, rows.subtrees)[i];
        fit_levels(tree, rows, THE_MESH, mine.root, mine.end, GROUP_SIZE);
    }
}

TOP_KERNEL void fit_top(global bvh_header *tree, layout rows, MESH_PARAMETERS)
{
    fit_levels(tree, rows, THE_MESH, 0, tree->top_end, TOP_GROUP_SIZE);
}
