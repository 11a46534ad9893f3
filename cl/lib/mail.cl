// Messages between the work-groups of one launch, where the device has GPURUN_CAN_PROGRESS.
//
// A message is one 64-bit word that holds both its data and the launch's tag. So a reader that sees
// the tag has the data too, with no fence, and the words need no clearing between launches. Every
// device with that capability moves an aligned, volatile word whole and past its private caches.
#pragma once
#include "arch/memory.cl"

#define MAIL_TAG_BITS 22
#define MAIL_DATA_BITS (64 - MAIL_TAG_BITS)

typedef volatile global ulong *mailbox;

INLINE void mail_send(mailbox box, uint tag, ulong data)
{
    *box = (ulong)tag << MAIL_DATA_BITS | data;
}

INLINE bool mail_has_arrived(ulong word, uint tag)
{
    return (uint)(word >> MAIL_DATA_BITS) == tag;
}

// The next of the numbers from 0 to `draws` - 1. Groups that take their work in this order may wait
// for lower numbers, whose holders are all running. `tickets` is zero again after the last draw.
INLINE uint draw_ticket(global uint *tickets, uint draws)
{
    uint ticket = atomic_inc(tickets);
    if (ticket == draws - 1)
        atomic_xchg(tickets, 0);
    return ticket;
}

// A ticket for this work-group, for a kernel in which each draws one.
INLINE uint take_turn(global uint *tickets, local uint *turn)
{
    if (GROUPS_START_IN_ORDER)
        return get_group_id(0);
    if (get_local_id(0) == 0)
        *turn = draw_ticket(tickets, get_num_groups(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    return *turn;
}
