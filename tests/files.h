// Helpers for tests that read and write files.
#ifndef TESTS_FILES_H
#define TESTS_FILES_H

#include "formats/array_file.h"
#include "support.h"

// Setup and teardown: the test runs in an empty folder of its own.
int files_enter(void **state);
int files_leave(void **state);
#define files_test(test) cmocka_unit_test_setup_teardown(test, files_enter, files_leave)

// Both create the folders on the way.
void files_write(const char *path, const void *bytes, size_t size);
void files_write_text(const char *path, const char *text);
size_t files_count(void);
// Makes larger writes fail as on a full disk, until the teardown.
void files_limit_size(size_t size);

void assert_file_holds(const char *path, const char *text);
// `expected` is the type, shape and values: "i64 [2 2] 1 2 3 4".
void assert_loads(const char *path, gpurun_type type, const char *expected);
// The load fails with a message that has the file's name and `cause`.
void assert_refused(const char *path, gpurun_type type, const char *cause);
// Checks and clears the recorded failure.
void assert_bad_input(const char *cause);

#endif
