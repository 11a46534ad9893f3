// Finishes a product whose K was cut into slices: adds up their sums, always in the same order,
// and stores the total. With no slices at all, that is C = beta * C.
//
// An item owns four neighbours in a row. The rows of `sums` are padded to a multiple of four.
#include "matrix/product.cl"

GROUP_KERNEL void combine(const global real4 *sums, global element *c, ulong runs, product task)
{
    ulong run = get_global_id(0);
    if (run >= runs)
        return;
    uint row_runs = (task.n + 3) / 4;
    ulong matrix_runs = (ulong)task.m * row_runs, place = run % matrix_runs;
    uint batch = run / matrix_runs;

    real4 total = 0;
    for (uint slice = 0; slice < task.slices; slice++)
        total += sums[((ulong)batch * task.slices + slice) * matrix_runs + place];
    store_run(&task, c, batch, place / row_runs, place % row_runs * 4, total);
}
