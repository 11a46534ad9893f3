// Tells a work-group what all the tiles before its own add up to.
//
// Each tile's total is mailed to a list that all groups read. Item i of a group keeps the sum of
// entries i, i + GROUP_SIZE and so on, and brings it up to date when the group takes a new tile;
// one reduction then gives the answer. No chain of waits forms, as one does in a look-back. The
// order of additions depends on the tile alone, so float results are the same on every run.
#pragma once
#include "array/operation.cl"
#include "lib/mail.cl"

#define STATE_WORDS ((sizeof(state) + 3) / 4)

typedef struct {
    mailbox entries;
    uint tag;
    uint next;    // the first entry that this item has not read
    state so_far; // those that it has
} ledger;

typedef union {
    state value;
    uint words[STATE_WORDS];
} state_words;

INLINE ledger open_ledger(mailbox entries, uint tag)
{
    return (ledger){entries, tag, item_id(), state_of(IDENTITY)};
}

INLINE void publish(const ledger *book, uint number, state total)
{
    state_words sent = {.words = {0}};
    sent.value = total;
    for (uint i = 0; item_id() == 0 && i < STATE_WORDS; i++)
        mail_send(book->entries + (size_t)number * STATE_WORDS + i, book->tag, sent.words[i]);
}

// False if the entry is not there yet.
INLINE bool read_entry(const ledger *book, uint number, state *total)
{
    state_words received;
    bool arrived = true;
    UNROLLED
    for (uint i = 0; i < STATE_WORDS; i++) {
        ulong word = book->entries[(size_t)number * STATE_WORDS + i];
        arrived &= mail_has_arrived(word, book->tag);
        received.words[i] = (uint)word;
    }
    *total = received.value;
    return arrived || !GPURUN_CAN_PROGRESS;
}

INLINE void take_in(ledger *book, state total)
{
    book->so_far = combine(book->so_far, total);
    book->next += GROUP_SIZE;
}

// Reads this item's entries below `end`. False if one was still missing after so many tries.
INLINE bool catch_up(ledger *book, uint end, uint tries)
{
    for (state total; book->next < end && tries > 0; tries--)
        if (read_entry(book, book->next, &total))
            take_in(book, total);
    return book->next >= end;
}
