// Tells each tile of a scan what all the tiles before it add up to.
//
// The tiles' totals are the leaves of a wide tree. What comes before a tile is its elder siblings,
// its parent's elder siblings, and so on, and a work-group reads each such row in one go. The tile
// that completes a row publishes the parent. No chain of waits forms, as one does in a look-back,
// and the order of additions is fixed by the tree, so float results are the same on every run.
#pragma once
#include "array/operation.cl"
#include "lib/mail.cl"

#define STATE_WORDS ((sizeof(state) + 3) / 4)

// One level. The next lies straight after it.
typedef struct {
    mailbox nodes;
    uint width, tag;
} tree_level;

typedef union {
    state value;
    uint words[STATE_WORDS];
} state_words;

INLINE tree_level level_above(tree_level level)
{
    return (tree_level){level.nodes + (size_t)level.width * STATE_WORDS,
                        (level.width + FANOUT - 1) / FANOUT, level.tag};
}

INLINE void publish(tree_level level, uint node, state total)
{
    state_words sent = {.words = {0}};
    sent.value = total;
    for (uint i = 0; i < STATE_WORDS; i++)
        mail_send(level.nodes + (size_t)node * STATE_WORDS + i, level.tag, sent.words[i]);
}

INLINE state await(tree_level level, uint node)
{
    state_words received;
    bool complete;
    do {
        complete = true;
        for (uint i = 0; i < STATE_WORDS; i++) {
            ulong word = level.nodes[(size_t)node * STATE_WORDS + i];
            complete &= mail_has_arrived(word, level.tag);
            received.words[i] = (uint)word;
        }
    } while (GPURUN_CAN_PROGRESS && !complete); // or else an earlier launch has built the tree
    return received.value;
}

// This item's share of `count` nodes.
INLINE state await_row(tree_level level, uint first, uint count)
{
    state mine = state_of(IDENTITY);
    for (uint i = item_id(); i < count; i += GROUP_SIZE)
        mine = combine(mine, await(level, first + i));
    return mine;
}

INLINE state tiles_before(warp lanes, local state *totals, tree_level level, uint node, state own)
{
    bool publishes = GPURUN_CAN_PROGRESS && item_id() == 0;
    if (publishes)
        publish(level, node, own);
    state before = state_of(IDENTITY);
    do {
        uint elders = node % FANOUT;
        state row = state_group_reduce(lanes, totals, await_row(level, node - elders, elders));
        before = combine(row, before);
        level = level_above(level);
        node /= FANOUT;
        publishes &= elders == FANOUT - 1;
        if (publishes)
            publish(level, node, combine(before, own));
    } while (level.width > 1);
    return before;
}
