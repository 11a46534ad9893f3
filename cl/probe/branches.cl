// Code divergence. Every item does the same amount of work, but in one of `ways` branches, which it
// shares with a run of its neighbours. Items that execute as one must sit through each branch that
// any of them takes.
#include "probe/common.cl"

PROBE void branch(global uint *answers, uint rounds, uint ways, uint run, uint one)
{
    uint value = get_global_id(0), mine = get_global_id(0) / run % ways;
    for (uint way = 0; way < ways; way++) {
        if (way == mine) {
            for (uint round = 0; round < rounds; round++) {
                UNROLLED
                for (uint step = 0; step < STEPS; step++)
                    value = value * one + way + 1;
            }
        }
    }
    answers[get_global_id(0)] = value;
}
