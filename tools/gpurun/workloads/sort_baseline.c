#include "workloads/sort_baseline.h"

#include "failure.h"
#include "workloads/input.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

// Constant sizes make a specialised copy of each of these.
#define SPECIALISED static inline __attribute__((always_inline))

typedef struct {
    uint64_t sign, infinity, flip;
} key_order;

typedef struct {
    char *keys, *values;
} arrays;

SPECIALISED uint64_t rank_at(const key_order *order, const char *keys, size_t size, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, keys + index * size, size);
    if (!order->infinity)
        return bits ^ order->sign ^ order->flip;
    uint64_t magnitude = bits & ~order->sign;
    uint64_t rank = order->sign + ((bits ^ order->flip) & order->sign ? -magnitude : magnitude);
    return magnitude > order->infinity ? UINT64_MAX : rank;
}

SPECIALISED void sort_sized(key_order order, size_t count, size_t size, size_t value_size,
                            arrays from, arrays output, arrays spare)
{
    size_t next[sizeof(uint64_t)][DIGITS] = {{0}};
    for (size_t i = 0; i < count; i++) {
        uint64_t rank = rank_at(&order, from.keys, size, i);
        for (size_t pass = 0; pass < size; pass++)
            next[pass][(rank >> pass * DIGIT_BITS) % DIGITS]++;
    }
    for (size_t pass = 0; pass < size; pass++) {
        for (size_t digit = 0, start = 0; digit < DIGITS; digit++) {
            size_t keys_with_digit = next[pass][digit];
            next[pass][digit] = start;
            start += keys_with_digit;
        }
        arrays to = (size - pass) % 2 ? output : spare;
        for (size_t i = 0; i < count; i++) {
            uint64_t rank = rank_at(&order, from.keys, size, i), position = i;
            size_t place = next[pass][(rank >> pass * DIGIT_BITS) % DIGITS]++;
            memcpy(to.keys + place * size, from.keys + i * size, size);
            __builtin_prefetch(to.keys + place * size + 64, 1);
            if (value_size)
                memcpy(to.values + place * value_size,
                       from.values ? from.values + i * value_size : (char *)&position, value_size);
        }
        from = to;
    }
}

SPECIALISED void sort_keys_sized(key_order order, size_t count, size_t size, size_t value_size,
                                 arrays from, arrays output, arrays spare)
{
    if (value_size == 8)
        sort_sized(order, count, size, 8, from, output, spare);
    else if (value_size == 4)
        sort_sized(order, count, size, 4, from, output, spare);
    else
        sort_sized(order, count, size, 0, from, output, spare);
}

static key_order order_of(gpurun_type type, bool descending)
{
    unsigned bits = 8 * gpurun_type_size(type);
    unsigned exponent_bits = type == GPURUN_F16 ? 5 : type == GPURUN_F64 ? 11 : 8;
    key_order order = {.flip = descending ? UINT64_MAX : 0};
    order.sign = (uint64_t)gpurun_type_is_signed(type) << (bits - 1);
    if (gpurun_type_is_float(type))
        order.infinity = order.sign - (order.sign >> exponent_bits);
    return order;
}

bool sort_on_cpu(const host_array *keys, const host_array *values, bool descending,
                 void *sorted_keys, void *sorted_values)
{
    gpurun_type value_type = values ? values->type : GPURUN_U64;
    size_t size = gpurun_type_size(keys->type), count = keys->count;
    size_t value_size = sorted_values ? gpurun_type_size(value_type) : 0;
    host_array spares[2] = {0};
    bool done = array_allocate(keys->type, &keys->shape, &spares[0]) &&
                (!value_size || array_allocate(value_type, &keys->shape, &spares[1]));
    arrays from = {(char *)keys->data, values ? (char *)values->data : NULL};
    arrays output = {sorted_keys, sorted_values}, spare = {spares[0].mapping, spares[1].mapping};
    key_order order = order_of(keys->type, descending);
    if (done && size == 8)
        sort_keys_sized(order, count, 8, value_size, from, output, spare);
    else if (done && size == 4)
        sort_keys_sized(order, count, 4, value_size, from, output, spare);
    else if (done)
        sort_sized(order, count, size, value_size, from, output, spare);
    array_free(&spares[0]);
    array_free(&spares[1]);
    return done;
}
