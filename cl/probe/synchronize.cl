// What it costs for items to work together: barriers, atomics, and messages between work-groups.
#include "lib/mail.cl"
#include "probe/common.cl"

// Each round, every item hands its value to the one before it, across a barrier. Rounds take turns
// with two arrays, so one barrier is enough. The group's size is any power of two.
kernel void relay(global uint *answers, uint rounds)
{
    volatile local uint slots[2][LARGEST_GROUP];
    uint item = get_local_id(0), next = (item + 1) & (get_local_size(0) - 1), value = item * item;
    for (uint round = 0; round < rounds; round++) {
        slots[round % 2][item] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = slots[round % 2][next] + 1;
    }
    answers[get_global_id(0)] = value;
}

// The items share out `count` counters, which lie SPACING words apart. The host checks those.
PROBE void add_globally(global uint *answers, uint rounds, global uint *counters, uint count,
                        uint one)
{
    for (uint round = 0; round < rounds; round++)
        atomic_add(counters + get_global_id(0) % count * SPACING, one + round % 2);
}

PROBE void add_locally(global uint *answers, uint rounds, uint count, uint one)
{
    local uint counters[GROUP_SIZE];
    counters[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    local uint *mine = counters + get_local_id(0) % count;
    for (uint round = 0; round < rounds; round++)
        atomic_add(mine, one + round % 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    answers[get_global_id(0)] = *mine;
}

#if GPURUN_CAN_PROGRESS
// Group 0 and group `partner`, of one item each, hit a number to and fro. Each answers with the
// rounds that it played, and the other groups with 0. A player that has polled `patience` times in
// all gives up, so that two which do not run together cannot hang the device.
kernel void rally(global uint *answers, uint rounds, global ulong *box, uint partner, uint patience)
{
    uint group = get_group_id(0), played = 0;
    bool plays = group == 0 || group == partner;
    while (plays && played < rounds && patience > 0) {
        uint my_turn = 2 * played + (group == partner);
        if (mail_has_arrived(*(mailbox)box, my_turn)) {
            mail_send(box, my_turn + 1, 0);
            played++;
        }
        patience--;
    }
    answers[group] = patience > 0 ? played : GAVE_UP;
}
#endif
