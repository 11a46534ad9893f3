// Makes the nodes, from the root down. A work-item takes a node's triangles, and halves the most
// promising part until there are four. Parts of one or two triangles are leaves, and the others
// become the nodes of the next level.
//
// Where the levels that remain would only just hold a part, it is cut evenly instead. So no mesh
// gives a tree deeper than BVH_MAX_DEPTH, and no ray's stack can overflow.
//
//   CLUSTERED, INDEXED, GROUP_SIZE, TOP_GROUP_SIZE
#include "raytrace/halves.cl"

#define LEAF_TRIANGLES 2

typedef struct {
    uint nodes, subtrees; // the next free slot of each
} tally;

// One level of one tier.
typedef struct {
    uint begin, depth;
    uint subtree_triangles; // a part of no more is left to the lower tier; 0 within that tier
    uint ways;              // for find_bound
} level;

// Until a node has its boxes, their place holds its part.
INLINE void leave_part(global bvh_header *tree, uint slot, part child)
{
    *PART(uint4, tree, node_row(slot)) =
        (uint4)(child.first, child.count, child.node, child.skipped);
}

INLINE part take_part(global bvh_header *tree, uint slot)
{
    uint4 words = *PART(uint4, tree, node_row(slot));
    return (part){words.x, words.y, words.z, words.w, 0};
}

INLINE bool must_be_even(part whole, uint depth)
{
    uint levels_below = min(BVH_MAX_DEPTH - 1 - depth, 14u);
    return whole.skipped & IS_CUT || whole.count > LEAF_TRIANGLES << 2 * levels_below;
}

// Field by field, because a choice between whole structs goes through memory.
INLINE part either(bool is_a, part a, part b)
{
    return (part){is_a ? a.first : b.first, is_a ? a.count : b.count, is_a ? a.node : b.node,
                  is_a ? a.skipped : b.skipped, is_a ? a.urge : b.urge};
}

// Divides one of the first `made` parts, and keeps them all in order. The indices are constants
// once unrolled, so that the parts stay in registers.
INLINE void add_part(global bvh_header *tree, layout rows, level here, bool evenly, part parts[4],
                     uint made)
{
    part whole = parts[0], left, right;
    uint chosen = 0;
    UNROLLED
    for (uint i = 1; i < made; i++) {
        bool is_better = parts[i].count > LEAF_TRIANGLES &&
                         (whole.count <= LEAF_TRIANGLES || parts[i].urge > whole.urge);
        whole = either(is_better, parts[i], whole);
        chosen = is_better ? i : chosen;
    }
    if (whole.count <= LEAF_TRIANGLES)
        return;
    if (evenly)
        halve_evenly(whole, &left, &right);
    else
        halve(tree, rows, whole, here.ways, &left, &right);
    UNROLLED
    for (uint i = made; i > 0; i--) {
        parts[i] = either(i - 1 > chosen, parts[i - 1], either(i - 1 == chosen, right, parts[i]));
        parts[i - 1] = either(i - 1 == chosen, left, parts[i - 1]);
    }
}

INLINE bool stays_in_tier(part child, level here)
{
    return child.count > max(here.subtree_triangles, (uint)LEAF_TRIANGLES);
}

// A subtree has at most half as many nodes as triangles, so its slots follow from its first.
INLINE uint start_subtree(global bvh_header *tree, layout rows, level here, part child,
                          local tally *used)
{
    uint slot = rows.top_slots + child.first / 2;
    global subtree *subtrees = PART(subtree, tree, rows.subtrees);
    subtrees[atomic_inc(&used->subtrees)] = (subtree){slot, 0, here.depth + 1, 0};
    return slot;
}

INLINE void split_node(global bvh_header *tree, layout rows, level here, uint slot,
                       local tally *used)
{
    part parts[4] = {take_part(tree, slot)};
    bool evenly = must_be_even(parts[0], here.depth);
    UNROLLED
    for (uint made = 1; made < 4; made++)
        add_part(tree, rows, here, evenly, parts, made);

    uint wanted = 0, children[4];
    UNROLLED
    for (uint i = 0; i < 4; i++)
        wanted += stays_in_tier(parts[i], here);
    uint free_slot = wanted ? atomic_add(&used->nodes, wanted) : 0;
    UNROLLED
    for (uint i = 0; i < 4; i++) {
        part child = parts[i];
        if (child.count > LEAF_TRIANGLES) {
            uint place = stays_in_tier(child, here) ? free_slot++
                                                    : start_subtree(tree, rows, here, child, used);
            leave_part(tree, place, child);
            children[i] = node_row(place);
        } else {
            order_leaf(tree, rows, child);
            uint leaf = BVH_LEAF | (rows.quads + child.first * BVH_ROWS(bvh_quad));
            children[i] = child.count == 0   ? BVH_NOTHING
                          : child.count == 1 ? leaf
                                             : leaf | BVH_PAIR;
        }
    }
    PART(bvh_node, tree, node_row(slot))->children =
        (uint4)(children[0], children[1], children[2], children[3]);
    PART(note, tree, rows.notes)[slot] = (note){(float4)as_float(here.begin), (float4)0};
}

// Returns the slot after the last that it filled.
INLINE uint split_levels(global bvh_header *tree, layout rows, level here, local tally *used,
                         uint items)
{
    uint end = here.begin + 1;
    if (item_id() == 0)
        *used = (tally){end, 0};
    group_sync_global();
    do {
        for (uint slot = here.begin + item_id(); slot < end; slot += items)
            split_node(tree, rows, here, slot, used);
        group_sync_global();
        here.begin = end;
        here.depth++;
        end = used->nodes;
        group_sync();
    } while (here.begin < end);
    return end;
}

// `root` is the row of the last cluster, if there is one.
TOP_KERNEL void split_top(global bvh_header *tree, layout rows, uint root, uint subtree_triangles)
{
    local tally used;
    if (item_id() == 0)
        leave_part(tree, 0, (part){0, rows.triangles, root ? PART(uint4, tree, root)->w : 0, 0, 0});
    uint end = split_levels(tree, rows, (level){0, 0, subtree_triangles, 8}, &used, TOP_GROUP_SIZE);
    if (item_id() == 0) {
        tree->top_end = end;
        tree->subtrees = used.subtrees;
        tree->order_row = rows.order;
    }
}

GROUP_KERNEL void split_subtrees(global bvh_header *tree, layout rows)
{
    local tally used;
    for (uint i = get_group_id(0); i < tree->subtrees; i += get_num_groups(0)) {
        global subtree *mine = PART(subtree, tree, rows.subtrees) + i;
        uint end =
            split_levels(tree, rows, (level){mine->root, mine->depth, 0, 2}, &used, GROUP_SIZE);
        if (item_id() == 0)
            mine->end = end;
    }
}
