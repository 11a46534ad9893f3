// Warps in plain OpenCL 1.2: each item has a word of local memory that the others read.

// Volatile, or PoCL 7 repeats a load after the next barrier, when the word has changed.
typedef volatile local uint *warp;

#define DECLARE_LANES(name)                                                                        \
    local uint name##_words[GROUP_SIZE];                                                           \
    warp name = name##_words

INLINE uint lane_shuffle(warp lanes, uint value, uint source)
{
    if (LANES == 1)
        return value;
    lanes[item_id()] = value;
    group_sync();
    value = lanes[warp_id() * LANES + source];
    group_sync();
    return value;
}

INLINE lane_mask lane_ballot(warp lanes, bool vote)
{
    lanes[item_id()] = vote;
    group_sync();
    lane_mask votes = 0;
    for (uint lane = 0; lane < LANES; lane++)
        votes |= (lane_mask)lanes[warp_id() * LANES + lane] << lane;
    group_sync();
    return votes;
}

INLINE void lane_sync(warp lanes)
{
    group_sync();
}

INLINE uint hardware_lanes(void)
{
    return LANES;
}
