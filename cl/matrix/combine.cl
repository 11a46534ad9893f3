// Finishes a product whose K was cut into slices: adds up their sums, always in the same order,
// and stores the total. With no slices at all, that is C = beta * C.
//
// A run is four neighbours in a row, and the rows of `sums` are padded to whole runs. SHARES items
// divide a run's slices among them, because a product has many slices only when it has few runs.
#include "matrix/product.cl"

#define GROUP_RUNS (GROUP_SIZE / SHARES)

GROUP_KERNEL void combine(const global real4 *sums, global element *c, ulong runs, product task)
{
    ulong run = get_group_id(0) * GROUP_RUNS + item_id() % GROUP_RUNS;
    uint share = item_id() / GROUP_RUNS, row_runs = (task.n + 3) / 4;
    ulong matrix_runs = (ulong)task.m * row_runs, place = run % matrix_runs;
    uint batch = run / matrix_runs, slices = run < runs ? task.slices : 0;

    real4 total = 0;
#pragma unroll 4
    for (uint slice = share; slice < slices; slice += SHARES)
        total += sums[((ulong)batch * task.slices + slice) * matrix_runs + place];
#if SHARES > 1
    local real4 shares[SHARES][GROUP_RUNS];
    shares[share][item_id() % GROUP_RUNS] = total;
    group_sync();
    for (uint other = 1; share == 0 && other < SHARES; other++)
        total += shares[other][item_id()];
#endif
    if (share == 0 && run < runs)
        store_run(&task, c, batch, place / row_runs, place % row_runs * 4, total);
}
