// Traces a ray through a tree. Include this in a kernel of your own, and pass it the tree's buffer:
//
//   kernel void look(const global bvh_header *tree, ..)
//   bvh_hit hit = bvh_closest_hit(tree, (bvh_ray){origin, direction, 0, INFINITY});
//
// A work-item walks down the tree with a stack of the children that it has put off. Each turn of
// its loop takes a node and then, if that led to one, a leaf, so that the lanes of a warp keep
// meeting.
#pragma once
#include "raytrace/ray.cl"

// The hit lies at (1 - u - v) A + u B + v C. A miss has an infinite t, and triangle -1.
typedef struct {
    float t;
    int triangle;
    float u, v;
} bvh_hit;

// Each level puts off three children at most. The search for the closest hit also keeps where the
// ray enters each.
typedef union {
    uint children[3 * BVH_MAX_DEPTH + 2];
    uint2 entries[3 * BVH_MAX_DEPTH + 2];
} bvh_stack;

typedef struct {
    bvh_probe probe;
    uint next; // a child, or BVH_NOTHING at the end
    uint waiting;
    uint visits; // of nodes and leaves
} bvh_walk;

INLINE void bvh_start(const global bvh_header *tree, bvh_ray ray, bvh_walk *walk, bvh_stack *stack)
{
    walk->next = bvh_aim(tree, ray, &walk->probe) ? BVH_ROOT : BVH_NOTHING;
    stack->entries[0] = (uint2)(BVH_NOTHING, 0);
    walk->waiting = 1;
    walk->visits = 0;
}

INLINE void bvh_resume(bvh_walk *walk, bvh_stack *stack, bool any_hit)
{
    if (any_hit) {
        walk->next = stack->children[--walk->waiting];
        return;
    }
    uint2 entry = stack->entries[--walk->waiting]; // rusticl 22 miscompiles this as a do-while
    while (entry.y > as_uint(walk->probe.far))
        entry = stack->entries[--walk->waiting];
    walk->next = entry.x;
}

// Any hit will do, so the children go in the tree's order, which has the likeliest first.
INLINE void bvh_take_first(bvh_walk *walk, bvh_stack *stack, uint4 children, int4 hit)
{
#if GPURUN_CPU_SCHEDULE // a wrong guess at a branch costs a CPU far more than a needless store
    stack->children[walk->waiting] = children.w;
    stack->children[walk->waiting -= hit.w] = children.z;
    stack->children[walk->waiting -= hit.z] = children.y;
    stack->children[walk->waiting -= hit.y] = children.x;
    walk->waiting -= hit.x;
    bvh_resume(walk, stack, true);
#else
    bool x = hit.x, y = hit.y, z = hit.z, w = hit.w;
    if (w & (x | y | z))
        stack->children[walk->waiting++] = children.w;
    if (z & (x | y))
        stack->children[walk->waiting++] = children.z;
    if (y & x)
        stack->children[walk->waiting++] = children.y;
    walk->next = x ? children.x : y ? children.y : z ? children.z : children.w;
    if (!(x | y | z | w))
        bvh_resume(walk, stack, true);
#endif
}

INLINE void bvh_order(uint2 *nearer, uint2 *farther)
{
    uint2 a = *nearer, b = *farther;
    *nearer = (uint2)(b.y < a.y ? b.x : a.x, min(a.y, b.y));
    *farther = (uint2)(b.y < a.y ? a.x : b.x, max(a.y, b.y));
}

// Sorting the three that wait would cost as much as it saves.
INLINE void bvh_take_nearest(bvh_walk *walk, bvh_stack *stack, uint4 children, int4 hit, int4 enter)
{
    const uint missed = UINT_MAX;
    uint4 at = select((uint4)missed, as_uint4(enter), hit);
    uint2 a = (uint2)(children.x, at.x), b = (uint2)(children.y, at.y);
    uint2 c = (uint2)(children.z, at.z), d = (uint2)(children.w, at.w);
    bvh_order(&a, &b);
    bvh_order(&c, &d);
    bvh_order(&a, &c);
    if (d.y != missed)
        stack->entries[walk->waiting++] = d;
    if (c.y != missed)
        stack->entries[walk->waiting++] = c;
    if (b.y != missed)
        stack->entries[walk->waiting++] = b;
    walk->next = a.x;
    if (a.y == missed)
        bvh_resume(walk, stack, false);
}

INLINE void bvh_step_node(const global bvh_header *tree, bvh_walk *walk, bvh_stack *stack,
                          bool any_hit)
{
    if (!bvh_is_node(walk->next))
        return;
    const global bvh_node *node =
        (const global bvh_node *)((const global float4 *)tree + walk->next);
    uint4 children = node->children;
    int4 hit, enter = bvh_enter_boxes(node, &walk->probe, &hit);
    walk->visits++;
    if (any_hit)
        bvh_take_first(walk, stack, children, hit);
    else
        bvh_take_nearest(walk, stack, children, hit, enter);
}

INLINE void bvh_step_leaf(const global bvh_header *tree, bvh_walk *walk, bvh_stack *stack,
                          bool any_hit)
{
    if (!bvh_is_leaf(walk->next))
        return;
    bvh_try_quad((const global float4 *)tree, bvh_quad_row(walk->next), &walk->probe);
    walk->visits++;
    if (any_hit && walk->probe.found)
        walk->next = BVH_NOTHING;
    else if (walk->next & BVH_APART)
        walk->next += BVH_ROWS(bvh_quad) - BVH_APART;
    else
        bvh_resume(walk, stack, any_hit);
}

// Rays that go their own ways reach leaves at different times. Three nodes a turn let more of them
// share the leaf's step.
INLINE void bvh_turn(const global bvh_header *tree, bvh_walk *walk, bvh_stack *stack, bool any_hit)
{
    if (any_hit) {
        bvh_step_node(tree, walk, stack, any_hit);
        bvh_step_node(tree, walk, stack, any_hit);
    }
    bvh_step_node(tree, walk, stack, any_hit);
    bvh_step_leaf(tree, walk, stack, any_hit);
}

INLINE bvh_hit bvh_result(const global bvh_header *tree, const bvh_probe *probe)
{
    bvh_hit hit = {INFINITY, -1, 0, 0};
    if (probe->found) {
        const global float4 *quad = (const global float4 *)tree + probe->found / 2;
        uint2 triangle = ((const global bvh_quad *)quad)->triangles[probe->found % 2];
        float3 weights = fabs((float3)(1 - probe->weights.x - probe->weights.y, probe->weights));
        hit.t = probe->far * probe->to_world;
        hit.triangle = triangle.x;
        hit.u = bvh_pick(weights, triangle.y & 3);
        hit.v = bvh_pick(weights, triangle.y >> 2);
    }
    return hit;
}

// `visits` gets the number of nodes and leaves that the ray was tested against.
INLINE bvh_hit bvh_trace(const global bvh_header *tree, bvh_ray ray, bool any_hit, uint *visits)
{
    bvh_stack stack;
    bvh_walk walk;
    bvh_start(tree, ray, &walk, &stack);
    while (walk.next != BVH_NOTHING)
        bvh_turn(tree, &walk, &stack, any_hit);
    *visits = walk.visits;
    return bvh_result(tree, &walk.probe);
}

INLINE bvh_hit bvh_closest_hit(const global bvh_header *tree, bvh_ray ray)
{
    uint visits;
    return bvh_trace(tree, ray, false, &visits);
}

INLINE bvh_hit bvh_any_hit(const global bvh_header *tree, bvh_ray ray)
{
    uint visits;
    return bvh_trace(tree, ray, true, &visits);
}
