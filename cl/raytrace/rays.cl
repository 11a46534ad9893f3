// Traces a buffer of rays into a buffer of hits.
//
// Neighbouring camera rays take much the same way, so each work-item simply has one. Occlusion rays
// scatter, and the longest in a warp takes nearly three times the mean. There a warp stays, and
// whenever enough of its lanes are done they get new rays, from batches that it draws by ticket.
// A CPU takes steps of a few rays in turn, so that one's next node arrives while it works on
// another.
//
//   ANY_HIT, RAY_FLOATS (6 or 8), ALIGNED, GROUP_SIZE
//   REFILL   this many idle lanes get new rays; 0 for a fixed share
//   BATCH    rays for each ticket, or for each of a CPU's work-items
//   WALKS    rays that a CPU has under way
#include "arch/once.cl"
#include "lib/lanes.cl"
#include "lib/mail.cl"
#include "raytrace/trace.cl"

INLINE bvh_ray load_ray(const global float *rays, uint index)
{
    const global float *from = rays + (size_t)index * RAY_FLOATS;
#if RAY_FLOATS == 8 && ALIGNED
    float4 low = load_once((const global float4 *)from);
    float4 high = load_once((const global float4 *)from + 1);
#elif RAY_FLOATS == 8
    float4 low = vload4(0, from), high = vload4(1, from);
#else
    float4 low = vload4(0, from), high = (float4)(vload2(2, from), 0, INFINITY);
#endif
    return (bvh_ray){low.xyz, (float3)(low.w, high.xy), high.z, high.w};
}

INLINE void store_hit(global float *hits, uint index, bvh_hit hit)
{
    float4 words = (float4)(hit.t, as_float(hit.triangle), hit.u, hit.v);
#if ALIGNED
    store_once((global float4 *)hits + index, words);
#else
    vstore4(words, index, hits);
#endif
}

#define NO_RAY UINT_MAX

// Saves what a finished walk found for `ray`, and starts it on ray `next` if that is before `end`.
INLINE void take_ray(const global bvh_header *tree, const global float *rays, global float *hits,
                     uint *ray, uint next, uint end, bvh_walk *walk, bvh_stack *stack)
{
    if (*ray != NO_RAY)
        store_hit(hits, *ray, bvh_result(tree, &walk->probe));
    *ray = next < end ? next : NO_RAY;
    if (next < end)
        bvh_start(tree, load_ray(rays, next), walk, stack);
}

#if REFILL

typedef struct {
    uint next, end; // the rays of this warp's batch that no lane has yet
    bool last;
} batch;

// Each warp's first batch needs no ticket, and its last ticket is one that finds no rays.
INLINE void renew_batch(warp lanes, batch *mine, uint count, global uint *tickets)
{
    uint warps = get_num_groups(0) * WARPS, batches = (count + BATCH - 1) / BATCH, ticket = 0;
    bool needed = mine->next >= mine->end && !mine->last;
    if (needed && lane_id() == 0)
        ticket = draw_ticket(tickets, max(batches, warps));
    ticket = lane_shuffle(lanes, ticket, 0);
    if (needed) {
        mine->next = (warps + ticket) * BATCH;
        mine->end = min(mine->next + BATCH, count);
        mine->last = mine->next >= count;
    }
}

INLINE void trace_share(warp lanes, const global bvh_header *tree, const global float *rays,
                        global float *hits, uint count, global uint *tickets)
{
    uint first = (get_group_id(0) * WARPS + warp_id()) * BATCH, ray = NO_RAY;
    batch mine = {first, min(first + BATCH, count), false};
    bvh_stack stack;
    bvh_walk walk = {.next = BVH_NOTHING};
    lane_mask idle = ALL_LANES;
    do {
        renew_batch(lanes, &mine, count, tickets);
        if (walk.next == BVH_NOTHING)
            take_ray(tree, rays, hits, &ray, mine.next + popcount(idle & lanes_below()), mine.end,
                     &walk, &stack);
        mine.next += popcount(idle);
        uint enough = mine.last ? LANES : REFILL;
        do {
            bvh_turn(tree, &walk, &stack, ANY_HIT);
            idle = lane_ballot(lanes, walk.next == BVH_NOTHING);
        } while (popcount(idle) < enough);
    } while (!mine.last);
    if (ray != NO_RAY)
        store_hit(hits, ray, bvh_result(tree, &walk.probe));
}

#elif GPURUN_CPU_SCHEDULE

INLINE void trace_share(warp lanes, const global bvh_header *tree, const global float *rays,
                        global float *hits, uint count, global uint *tickets)
{
    uint next = get_global_id(0) * BATCH, end = min(next + BATCH, count), ray[WALKS], busy;
    bvh_stack stacks[WALKS];
    bvh_walk walks[WALKS];
    UNROLLED
    for (uint i = 0; i < WALKS; i++)
        ray[i] = NO_RAY, walks[i].next = BVH_NOTHING;
    do {
        busy = 0;
        UNROLLED
        for (uint i = 0; i < WALKS; i++) {
            if (walks[i].next == BVH_NOTHING) {
                take_ray(tree, rays, hits, &ray[i], next, end, &walks[i], &stacks[i]);
                next += next < end;
            }
            bvh_step_leaf(tree, &walks[i], &stacks[i], ANY_HIT);
            bvh_step_node(tree, &walks[i], &stacks[i], ANY_HIT);
            const global float4 *coming = (const global float4 *)tree + (walks[i].next & ~BVH_LEAF);
            prefetch_to_cache(coming);
            prefetch_to_cache(coming + BVH_ROWS(bvh_node) - 1);
            busy += ray[i] != NO_RAY;
        }
    } while (busy);
}

#else

INLINE void trace_share(warp lanes, const global bvh_header *tree, const global float *rays,
                        global float *hits, uint count, global uint *tickets)
{
    uint ray = get_global_id(0), visits;
    if (ray < count)
        store_hit(hits, ray, bvh_trace(tree, load_ray(rays, ray), ANY_HIT, &visits));
}

#endif

GROUP_KERNEL void trace(const global bvh_header *restrict tree, const global float *restrict rays,
                        ulong rays_offset, global float *restrict hits, ulong hits_offset,
                        uint count, global uint *restrict tickets)
{
    DECLARE_LANES(lanes);
    trace_share(lanes, tree, rays + rays_offset, hits + hits_offset, count, tickets);
}
