#include "workloads/sort_check.h"

#include "parallel.h"
#include "workloads/input.h"
#include "workloads/sort_order.h"
#include "workloads/widen.h"

#include <stdlib.h>
#include <string.h>

enum { STRETCH = 1 << 20 }; // elements checked at a time

static gpurun_type bits_of(gpurun_type type)
{
    size_t size = gpurun_type_size(type);
    return size == 8 ? GPURUN_U64 : size == 4 ? GPURUN_U32 : size == 2 ? GPURUN_U16 : GPURUN_U8;
}

// A stretch of some array, which the cores share out.
typedef struct {
    gpurun_type type;
    const void *elements; // NULL stands for 0, 1, 2 and so on
    uint64_t hashes[MAX_PARTS];

    const host_array *source; // to gather from, with the elements as indices
    char *gathered;

    bool descending;
    int8_t *relations;
} stretch;

static void hash_part(void *user, part mine)
{
    stretch *task = user;
    uint64_t hash = 0, bits[WIDE_BLOCK];
    for (size_t first = mine.first; first < mine.end; first += WIDE_BLOCK) {
        size_t length = block_length(first, mine.end);
        if (task->elements)
            widen_integers(bits_of(task->type), task->elements, first, length, bits);
        for (size_t i = 0; i < length; i++)
            hash += random_at(1, task->elements ? bits[i] : first + i);
    }
    task->hashes[mine.number] = hash;
}

// A sum of hashes, so the same for any order.
static uint64_t hash_of(gpurun_type type, const void *elements, size_t count)
{
    stretch task = {.type = type, .elements = elements};
    parallel_for(count, hash_part, &task);
    uint64_t hash = 0;
    for (int i = 0; i < MAX_PARTS; i++)
        hash += task.hashes[i];
    return hash;
}

static uint64_t index_at(gpurun_type type, const void *indices, size_t at)
{
    return type == GPURUN_U32 ? ((const uint32_t *)indices)[at] : ((const uint64_t *)indices)[at];
}

// An index that is out of range fails the hash; here it only has to do no harm.
static void gather_part(void *user, part mine)
{
    const stretch *task = user;
    const host_array *source = task->source;
#define GATHER(scalar)                                                                             \
    for (size_t i = mine.first; i < mine.end; i++) {                                               \
        uint64_t index = index_at(task->type, task->elements, i);                                  \
        ((scalar *)task->gathered)[i] =                                                            \
            ((const scalar *)source->data)[index < source->count ? index : 0];                     \
    }
    size_t size = gpurun_type_size(source->type);
    if (size == 8)
        GATHER(uint64_t)
    else if (size == 4)
        GATHER(uint32_t)
    else if (size == 2)
        GATHER(uint16_t)
    else
        GATHER(uint8_t)
#undef GATHER
}

static void relate_part(void *user, part mine)
{
    const stretch *task = user;
    const char *keys = (const char *)task->elements + mine.first * gpurun_type_size(task->type);
    relate_keys(task->type, task->descending, keys, mine.end - mine.first,
                task->relations + mine.first);
}

// `keys` starts with room for the key before them. `indices` is NULL for keys alone.
static void check_order(job *work, sort_check *check, char *keys, gpurun_type index_type,
                        const void *indices, size_t first, size_t count)
{
    gpurun_type type = check->sort.type;
    size_t size = gpurun_type_size(type);
    int8_t *relations = check->workspace;
    memcpy(keys, check->last_key, size);
    memcpy(check->last_key, keys + count * size, size);
    stretch task = {type, keys, .descending = check->sort.descending, .relations = relations};
    if (!check->comparison)
        parallel_for(count, relate_part, &task);
    else if (!comparison_relate(work->context, check->comparison, type, keys, count, relations))
        return;

    size_t skipped = first == 0;
    const int8_t *wrong = memchr(relations + skipped, OUT_OF_ORDER, count - skipped);
    if (wrong)
        job_mismatch(work, "key %zu belongs before the one ahead of it",
                     first + (wrong - relations));
    for (size_t i = 0; indices && i < count; i++) {
        uint64_t index = index_at(index_type, indices, i);
        if (relations[i] == TIED && index <= check->last_index && first + i > 0)
            job_mismatch(work, "the equal keys at %zu have changed places", first + i - 1);
        check->last_index = index;
    }
}

static char *key_room(const sort_check *check)
{
    return (char *)check->workspace + STRETCH;
}

static void check_keys_alone(job *work, sort_check *check, const void *keys, size_t first,
                             size_t count)
{
    gpurun_type type = check->sort.type;
    memcpy(key_room(check) + gpurun_type_size(type), keys, count * gpurun_type_size(type));
    check_order(work, check, key_room(check), 0, NULL, first, count);
    check->hash += hash_of(type, keys, count);
    if (first + count == work->count &&
        check->hash != hash_of(type, work->inputs[0].data, work->count))
        job_mismatch(work, "the sorted keys are not the input's keys");
}

static void check_permutation(job *work, sort_check *check, gpurun_type type, const void *indices,
                              size_t first, size_t count)
{
    char *gathered = key_room(check) + gpurun_type_size(check->sort.type);
    parallel_for(count, gather_part,
                 &(stretch){type, indices, .source = &work->inputs[0], .gathered = gathered});
    check_order(work, check, key_room(check), type, indices, first, count);
    check->hash += hash_of(type, indices, count);
    if (first + count == work->count && check->hash != hash_of(type, NULL, work->count))
        job_mismatch(work, "the indices are not each position once");
}

static void check_follows(job *work, sort_check *check, unsigned output, const char *elements,
                          size_t first, size_t count)
{
    const host_array *order = &check->permutation, *source = &work->inputs[output];
    const char *indices = (const char *)order->data + first * gpurun_type_size(order->type);
    parallel_for(count, gather_part,
                 &(stretch){order->type, indices, .source = source, .gathered = key_room(check)});
    size_t size = gpurun_type_size(source->type), at = 0;
    if (memcmp(elements, key_room(check), count * size) == 0)
        return;
    while (elements[at] == key_room(check)[at])
        at++;
    job_mismatch(work, "%s %zu is not the one that a stable sort puts there",
                 output ? "value" : "key", first + at / size);
}

void sort_check_piece(job *work, sort_check *check, unsigned output, const void *elements,
                      size_t first, size_t count)
{
    gpurun_type type = work->outputs[output].type;
    for (size_t done = 0; done < count && !work->mismatch[0]; done += STRETCH) {
        const char *at = (const char *)elements + done * gpurun_type_size(type);
        size_t length = count - done < STRETCH ? count - done : STRETCH;
        if (check->sort.indices)
            check_permutation(work, check, type, at, first + done, length);
        else if (check->permutation.data)
            check_follows(work, check, output, at, first + done, length);
        else
            check_keys_alone(work, check, at, first + done, length);
    }
}

static bool needs_second_sort(const gpurun_sort_args *sort)
{
    // Equal floats can differ in their bits, and so can keys that the user's order ties.
    bool ties_show = sort->less || gpurun_type_is_float(sort->type);
    return !sort->indices && (sort->value_size || (sort->method == GPURUN_SORT_MERGE && ties_show));
}

static gpurun_sort_args second_sort(const job *work, const sort_check *check)
{
    gpurun_sort_args sort = check->sort;
    sort.indices = true;
    sort.value_size = work->count <= UINT32_MAX ? sizeof(uint32_t) : sizeof(uint64_t);
    sort.count = work->count;
    return sort;
}

size_t sort_check_capacity(const job *work, const sort_check *check)
{
    gpurun_sort_args sort = second_sort(work, check);
    return needs_second_sort(&check->sort) ? gpurun_sort_capacity(work->context, &sort) : SIZE_MAX;
}

static bool fetch_permutation(job *work, sort_check *check)
{
    gpurun_sort_args sort = second_sort(work, check);
    gpurun_type type = sort.value_size == sizeof(uint32_t) ? GPURUN_U32 : GPURUN_U64;
    size_t key_bytes = work->count * gpurun_type_size(sort.type);
    bool done =
        array_allocate(type, &(array_shape){1, {work->count}}, &check->permutation) &&
        succeeded(gpurun_buffer_create(work->context, key_bytes, &sort.keys)) &&
        succeeded(gpurun_upload(work->context, sort.keys, 0, work->inputs[0].data, key_bytes)) &&
        succeeded(
            gpurun_buffer_create(work->context, sort.count * sort.value_size, &sort.sorted_values));
    sort.sorted_keys = sort.keys;
    done = done && succeeded(gpurun_sort(work->context, &sort)) &&
           succeeded(gpurun_download(work->context, sort.sorted_values, 0,
                                     check->permutation.mapping, sort.count * sort.value_size));
    release_buffers((cl_mem[]){sort.keys, sort.sorted_values}, 2);
    gpurun_context_trim(work->context);
    return done;
}

bool sort_check_prepare(job *work, sort_check *check)
{
    const gpurun_sort_args *sort = &check->sort;
    check->workspace = malloc(STRETCH + (STRETCH + 1) * sizeof(uint64_t));
    if (!check->workspace)
        return fail_no_memory();
    if (sort->less && !comparison_build(work->context, sort, &check->comparison))
        return false;
    if (!needs_second_sort(sort))
        return true;

    if (!fetch_permutation(work, check))
        return false;
    const host_array *order = &check->permutation;
    for (size_t first = 0; first < work->count && !work->mismatch[0]; first += STRETCH)
        check_permutation(work, check, order->type,
                          (const char *)order->data + first * gpurun_type_size(order->type), first,
                          work->count - first < STRETCH ? work->count - first : STRETCH);
    return failure_status() == EXIT_DONE;
}

void sort_check_release(sort_check *check)
{
    array_free(&check->permutation);
    free(check->workspace);
    if (check->comparison)
        clReleaseKernel(check->comparison);
}
