#include "workloads/distribution.h"

#include "formats/element.h"
#include "parallel.h"
#include "workloads/input.h"
#include "workloads/widen.h"

#include <math.h>

typedef struct {
    const host_array *keys;
    distribution kind;
    uint64_t seed;
} filling;

// A key's place between the least and the greatest, as a share of 2^64.
static uint64_t level_at(const filling *task, size_t index)
{
    uint64_t random = random_at(task->seed, index), step = UINT64_MAX / task->keys->count;
    switch (task->kind) {
    case EQUAL:
        return random_at(task->seed, 0);
    case FEW:
        return random_at(~task->seed, random % 16);
    case SORTED:
        return index * step;
    case REVERSED:
        return ~(index * step);
    default:
        return random % 100 == 0 ? random : index * step;
    }
}

static void store_key(const filling *task, size_t index)
{
    gpurun_type type = task->keys->type;
    unsigned bits = type == GPURUN_BOOL ? 1 : 8 * gpurun_type_size(type);
    void *key = (char *)task->keys->mapping + index * gpurun_type_size(type);
    uint64_t random = random_at(task->seed, index), integer;
    double real;
    if (task->kind == ONE_HOT) {
        integer = 1ULL << random % bits;
        narrow_integers(type, &integer, 1, key);
        return;
    }
    if (task->kind == ZIPF) {
        real = floor(pow((double)task->keys->count + 1, (double)(random >> 11) * 0x1p-53));
        integer = (uint64_t)real & UINT64_MAX >> (64 - bits);
    } else {
        uint64_t level = level_at(task, index);
        real = (double)(level >> 11) * 0x1p-53;
        integer = (level ^ (uint64_t)gpurun_type_is_signed(type) << 63) >> (64 - bits);
    }
    if (gpurun_type_is_float(type))
        element_store_float(type, real, key);
    else
        narrow_integers(type, &integer, 1, key);
}

static void fill_part(void *task, part mine)
{
    for (size_t index = mine.first; index < mine.end; index++)
        store_key(task, index);
}

void fill_distribution(const host_array *keys, distribution kind, uint64_t seed)
{
    if (kind == UNIFORM)
        fill_uniform(keys, seed);
    else
        parallel_for(keys->count, fill_part, &(filling){keys, kind, seed});
}
