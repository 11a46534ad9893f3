// Assertions that explain themselves, for all tests.
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <gpurun/gpurun.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#undef fail // the CLI has its own; use expect instead

#ifndef COUNT_OF
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#endif

// Declares a test that needs no cmocka state.
#define TEST(name) static void name(void **state __attribute__((unused)))

// Names the case that a loop is at. A failure prints the latest.
void note_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define expect(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))

#define assert_ok(...) expect((__VA_ARGS__) == GPURUN_OK, "%s", gpurun_last_error())
// The call gives `status`, and `cause` is part of its message.
#define assert_fails(status, cause, ...)                                                           \
    check_failure(__VA_ARGS__, status, cause, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_failure(gpurun_status got, gpurun_status status, const char *cause, const char *file,
                   int line);
void check_contains(const char *text, const char *part, const char *file, int line);

// A variable that tests/meson.build sets.
const char *required_variable(const char *name);

// Zeroed, and never NULL.
void *allocate(size_t size);

#endif
