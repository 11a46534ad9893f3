// Algorithms on flat arrays, with NumPy's conventions.
//
// Each enqueues on the context's queue and returns without waiting. Offsets and counts are in
// elements, and are checked against the buffers' sizes. `span` is optional.
#ifndef GPURUN_ARRAY_H
#define GPURUN_ARRAY_H

#include <gpurun/kernel.h>

// output = a + b. Integers wrap, and bools are or-ed. The output may be exactly one of the inputs.
typedef struct gpurun_add_args {
    cl_mem a, b, output;
    size_t a_offset, b_offset, output_offset;
    size_t count;
    gpurun_type type;
    gpurun_span *span;
} gpurun_add_args;

GPURUN_API gpurun_status gpurun_add(gpurun_context *context, const gpurun_add_args *args);

typedef enum gpurun_op {
    GPURUN_SUM,
    GPURUN_MIN,
    GPURUN_MAX,
    GPURUN_ARGMIN,
    GPURUN_ARGMAX,
} gpurun_op;

// "sum", "min" and so on; NULL for what is no operation.
GPURUN_API const char *gpurun_op_name(gpurun_op op);

// The type of an operation's result. By default integer sums widen to 64 bits, 16-bit floats are
// summed as f32, min and max keep the type, and an index is an i64. `out_type`, if not 0, asks for
// another: a 32- or 64-bit integer for a sum of integers, which wraps, or f64 for a sum of floats.
GPURUN_API gpurun_status gpurun_result_type(gpurun_op op, gpurun_type type, gpurun_type out_type,
                                            gpurun_type *result);

enum { GPURUN_CARRY_BYTES = 16 };

// Links the calls that work through one long array in pieces. Leave it zeroed for a whole array.
typedef struct gpurun_carry {
    uint64_t position; // how many elements came before this piece
    cl_mem in;         // the previous piece's `out`; needed unless `position` is 0
    cl_mem out;        // another buffer of GPURUN_CARRY_BYTES, for the next piece
} gpurun_carry;

// Writes one element to `output`: the result for all pieces so far.
//
// NaN propagates, and a tie gives the first index. An empty sum is 0; any other empty reduction is
// an error. A float sum is the same on every run, and within 1e-6 (f32) or 1e-14 (f64) of the sum
// of magnitudes.
typedef struct gpurun_reduce_args {
    cl_mem input, output;
    size_t input_offset, output_offset;
    size_t count;
    gpurun_type type, out_type; // see gpurun_result_type
    gpurun_op op;
    gpurun_carry carry;
    gpurun_span *span;
} gpurun_reduce_args;

GPURUN_API gpurun_status gpurun_reduce(gpurun_context *context, const gpurun_reduce_args *args);

// Running results: output[i] is elements 0 to i combined, by GPURUN_SUM, GPURUN_MIN or GPURUN_MAX.
// An exclusive scan leaves out element i, and starts at the operation's identity. Floats behave as
// in gpurun_reduce. The output may be exactly the input, if their types have one size.
typedef struct gpurun_scan_args {
    cl_mem input, output;
    size_t input_offset, output_offset;
    size_t count;
    gpurun_type type, out_type; // see gpurun_result_type
    gpurun_op op;
    bool exclusive;
    gpurun_carry carry;
    gpurun_span *span;
} gpurun_scan_args;

GPURUN_API gpurun_status gpurun_scan(gpurun_context *context, const gpurun_scan_args *args);

typedef enum gpurun_sort_method {
    GPURUN_SORT_RADIX,
    GPURUN_SORT_MERGE, // slower, but it can take a comparison and records
} gpurun_sort_method;

enum { GPURUN_MAX_RECORD_BYTES = 256 };

// Sorts in NumPy's order: NaN of either sign last, also when descending, and -0 equal to +0. No
// key's bits change. Equal keys keep their order, except that the radix sort of keys alone does not
// promise that. An output may be exactly its input.
//
// Scratch memory is at most 1.1 times the keys and values, plus 4 MiB. The context keeps it.
typedef struct gpurun_sort_args {
    cl_mem keys, sorted_keys;
    size_t keys_offset, sorted_keys_offset;
    size_t count;
    gpurun_type type;
    bool descending;
    gpurun_sort_method method;

    // Optional: values of 4 or 8 bytes that move with their keys. With `indices` there is no input,
    // and each key's value is its position before the sort, as an unsigned integer.
    cl_mem values, sorted_values;
    size_t values_offset, sorted_values_offset;
    size_t value_size;
    bool indices;

    // For the merge sort: an OpenCL C expression that is true if key `a` goes before key `b`, such
    // as "fabs(a) < fabs(b)". 16-bit floats arrive as float, and NaN comes last without being asked
    // about. If it is no strict weak order, the result is some permutation of the input.
    const char *less;
    // OpenCL C that comes before the comparison, for functions and types that it uses.
    const char *declarations;
    // In place of `type`: the keys are the type `record` of the declarations, of this many bytes.
    size_t record_size;

    gpurun_span *span;
} gpurun_sort_args;

GPURUN_API gpurun_status gpurun_sort(gpurun_context *context, const gpurun_sort_args *args);

// The most keys of this kind that the device can sort, counting the caller's buffers and the
// scratch memory. The buffers and the count need not be set.
GPURUN_API size_t gpurun_sort_capacity(const gpurun_context *context, const gpurun_sort_args *args);

#endif
