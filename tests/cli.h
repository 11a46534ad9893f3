// Runs the built gpurun as a user would: from a shell line, in the test's folder.
#ifndef TESTS_CLI_H
#define TESTS_CLI_H

#include "files.h"
#include "samples.h"

// Runs the line, and expects that exit status. It also holds gpurun to its contract: a message with
// every failure, and nothing on stdout unless the status is 0 or 1.
void cli(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The rest are about the latest line.
const char *cli_stdout(void);
const char *cli_stderr(void);
// A field of the JSON report, such as "results.0.check.status", or NULL. A string comes without its
// quotes, and anything else as compact JSON. Valid until the next call.
const char *cli_field(const char *path);

#define assert_field(path, expected) check_field(path, expected, __FILE__, __LINE__)
// For a field of the first result; `path` is a literal.
#define assert_result(path, expected) assert_field("results.0." path, expected)
void check_field(const char *path, const char *expected, const char *file, int line);

#define assert_cli_refuses(status, cause, ...)                                                     \
    (cli(status, __VA_ARGS__), assert_contains(cli_stderr(), cause))

// A flat array, in the format that the name asks for.
void save_sample(const char *path, sample array);
sample load_sample(const char *path);

// Copies cl/ to ./kernels, for --kernel-dir, and runs a sed script on one file, which must change.
void copy_kernels_and_edit(const char *file, const char *script);

#endif
