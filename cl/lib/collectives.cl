// Reduce and scan over a warp or a work-group, for any type and associative operation. Include it
// once for each, after defining:
//
//   #define COLLECTIVE_NAME sum            // gives sum_lane_reduce, sum_group_scan and so on
//   #define COLLECTIVE_TYPE uint           // any scalar, vector or struct
//   #define COLLECTIVE_COMBINE(a, b) a + b // `a` comes from the lower items
//   #define COLLECTIVE_IDENTITY 0
//
// Values meet in a fixed order, so float results are the same on every run. The group functions
// take `totals`, a local array of WARPS values, which is free again when they return.
#include "lib/lanes.cl"

#define T COLLECTIVE_TYPE
#define NAMED(suffix) JOIN(COLLECTIVE_NAME, suffix)

INLINE T NAMED(_shuffle)(warp lanes, T value, uint source)
{
    union {
        T value;
        uint words[(sizeof(T) + 3) / 4];
    } moved = {.words = {0}};
    moved.value = value;
    UNROLLED
    for (uint i = 0; i < (sizeof(T) + 3) / 4; i++)
        moved.words[i] = lane_shuffle(lanes, moved.words[i], source);
    return moved.value;
}

// Inclusive: lane i gets lanes 0 to i combined. Each step doubles the distance.
INLINE T NAMED(_lane_scan)(warp lanes, T value)
{
    OVER_REGISTERS
    for (uint distance = 1; distance < LANES; distance *= 2) {
        T lower = NAMED(_shuffle)(lanes, value, (lane_id() - distance) % LANES);
        T both = COLLECTIVE_COMBINE(lower, value);
        value = lane_id() >= distance ? both : value;
    }
    return value;
}

// Every lane gets the result.
INLINE T NAMED(_lane_reduce)(warp lanes, T value)
{
    return NAMED(_shuffle)(lanes, NAMED(_lane_scan)(lanes, value), LANES - 1);
}

// From each warp's total, which its last lane holds: all warps before this one combined, and in
// `total` all of them.
INLINE T NAMED(_warps_before)(local T *totals, T warp_total, T *total)
{
    if (lane_id() == LANES - 1)
        totals[warp_id()] = warp_total;
    group_sync();
    T before = COLLECTIVE_IDENTITY, running = totals[0];
    for (uint other = 1; other < WARPS; other++) {
        before = other == warp_id() ? running : before;
        T next = totals[other];
        running = COLLECTIVE_COMBINE(running, next);
    }
    group_sync();
    *total = running;
    return before;
}

// Every item gets the result. Only one combines the warps' totals: for all to do so costs more than
// the extra barrier.
INLINE T NAMED(_group_reduce)(warp lanes, local T *totals, T value)
{
    value = NAMED(_lane_scan)(lanes, value);
    if (lane_id() == LANES - 1)
        totals[warp_id()] = value;
    group_sync();
    if (item_id() == 0) {
        T running = totals[0];
        for (uint other = 1; other < WARPS; other++) {
            T next = totals[other];
            running = COLLECTIVE_COMBINE(running, next);
        }
        totals[0] = running;
    }
    group_sync();
    value = totals[0];
    group_sync();
    return value;
}

// Exclusive: item i gets items 0 to i - 1 combined, and in `total` all of them.
INLINE T NAMED(_group_scan)(warp lanes, local T *totals, T value, T *total)
{
    T inclusive = NAMED(_lane_scan)(lanes, value);
    T in_warp = NAMED(_shuffle)(lanes, inclusive, (lane_id() - 1) % LANES);
    T before = NAMED(_warps_before)(totals, inclusive, total);
    T both = COLLECTIVE_COMBINE(before, in_warp);
    return lane_id() == 0 ? before : both;
}

#undef T
#undef NAMED
#undef COLLECTIVE_NAME
#undef COLLECTIVE_TYPE
#undef COLLECTIVE_COMBINE
#undef COLLECTIVE_IDENTITY
