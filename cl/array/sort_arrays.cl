// The arrays of a sort, as every kernel that moves keys receives them. Define `key` first.
//
// Defines: VALUE_BYTES (0, 4 or 8), INDICES if the values are to be the keys' first positions, and
// POSITION, which is uint unless there are too many keys.
#pragma once

#if VALUE_BYTES == 8
#define VALUE_TYPE ulong
#else
#define VALUE_TYPE uint
#endif
typedef VALUE_TYPE value;
typedef POSITION position;

typedef struct {
    global key *keys;
    global value *values;
} arrays;

#define SORT_PARAMETERS                                                                            \
    global key *keys, ulong keys_offset, global value *values, ulong values_offset,                \
        global key *sorted_keys, ulong sorted_keys_offset, global value *sorted_values,            \
        ulong sorted_values_offset, global key *spare_keys, global value *spare_values,            \
        ulong count

#define INPUT_ARRAYS ((arrays){keys + keys_offset, values + values_offset})
#define SPARE_ARRAYS ((arrays){spare_keys, spare_values})
#define OUTPUT_ARRAYS                                                                              \
    ((arrays){sorted_keys + sorted_keys_offset, sorted_values + sorted_values_offset})
