// Arrays in files: .npy, raw binary, numbers as text, and images.
#ifndef CLI_ARRAY_FILE_H
#define CLI_ARRAY_FILE_H

#include <gpurun/core.h>

enum { ARRAY_MAX_RANK = 64 }; // NumPy's limit

typedef struct {
    int rank;
    size_t extent[ARRAY_MAX_RANK];
} array_shape;

// An array in host memory: C order, native byte order, aligned to its element size.
typedef struct {
    gpurun_type type;
    array_shape shape;
    size_t count;
    bool is_text;
    size_t text_columns;   // `shape` does not tell one row of text from one column
    char text_header[128]; // the start of its labels, if each column has one, with commas between
    const void *data;      // never NULL
    void *mapping;         // the page-aligned memory mapping that holds `data`
    size_t mapping_size;
} host_array;

// What a comma stands for in all text that is read from now on. A "sep=" line has the last word.
typedef enum { COMMAS_UNSTATED, COMMAS_COLUMNS, COMMAS_DECIMALS } comma_use;
void array_text_commas(comma_use use);
#define COMMAS_OPTION                                                                              \
    {                                                                                              \
        "commas", "columns|decimals", "whether 1,5 in text input is two numbers or one"            \
    }

// Reads `path`, or stdin for "-". `type` is the user's --type, or 0.
bool array_load(const char *path, gpurun_type type, host_array *array);
// Reads an image or a .npy file, and refuses raw data and text.
bool array_load_picture(const char *path, host_array *array);
// Unmaps the array. A zeroed one is fine.
void array_free(host_array *array);

// Writes an array piece by piece. The file appears whole at the commit, or not at all.
typedef struct array_writer array_writer;

// The name's extension chooses the format.
bool array_writer_open(const char *path, gpurun_type type, const array_shape *shape,
                       array_writer **writer);
bool array_writer_append(array_writer *writer, const void *elements, size_t count);
bool array_writer_commit(array_writer *writer);
// For the files of one result: all appear, or none. NULLs are passed over.
bool array_writers_commit(array_writer *const *writers, size_t count);
// Frees the writer, and discards the file unless it was committed. NULL is fine.
void array_writer_close(array_writer *writer);

#endif
